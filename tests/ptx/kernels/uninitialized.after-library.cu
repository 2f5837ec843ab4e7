// The library's harmless faults come first, and must not hide the user's.
// cureduce: k<<<1, 32>>>(out(32))
__device__ int apply(int *) {
  int values[2];
  values[0] = 1;
  return values[threadIdx.x % 2];
}
__device__ void use(int *out, int value) {
  if (value) out[threadIdx.x] = 1; // here
}
#line 1 "/library/cub/agent.cuh"
__global__ void k(int *out) {
  __shared__ int tile[33], waste;
  waste = threadIdx.x;
  if (tile[32] == 1) return;
  tile[threadIdx.x] = apply(out);
  __syncthreads();
  use(out, tile[31 - threadIdx.x]);
}
