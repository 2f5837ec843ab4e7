// cureduce: k<<<1, 32>>>(zeros(32))
__global__ void k(int *out) {
  if (threadIdx.x < 16) out[threadIdx.x] = __any_sync(0xffffffffu, 1); // here
  __syncthreads();
}
