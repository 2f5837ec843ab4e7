// Shuffles, a barrier and atomics, by a million threads.
// cureduce: reduce<<<4096, 256>>>(random(1048576), zeros(1))
__device__ unsigned warp_sum(unsigned v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffffu, v, d);
  return v;
}

__global__ void reduce(const unsigned *in, unsigned *total) {
  __shared__ unsigned sums[8];
  unsigned v = warp_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  v = warp_sum(threadIdx.x < 8 ? sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, v);
}
