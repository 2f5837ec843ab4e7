// cureduce: k<<<40, 64>>>(iota(2560), out(40), zeros(1), out(1))
__global__ void k(const int *in, int *parts, unsigned *count, int *total) {
  __shared__ int sum;
  __shared__ bool last;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[blockIdx.x * blockDim.x + threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 5) parts[blockIdx.x] = sum;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicInc(count, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  if (!last || threadIdx.x != 33) return;
  *total = 0;
  for (int i = 0; i < gridDim.x; i++) *total += parts[i]; // doubt
  assert(*total == 2560 * 2559 / 2);
  *count = 0;
}
