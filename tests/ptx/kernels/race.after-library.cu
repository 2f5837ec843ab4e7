// The library's harmless faults come first, and must not hide the user's.
// cureduce: k<<<1, 32>>>(out(32))
__device__ int apply(int *out) {
  return out[0] = threadIdx.x; // here
}
#line 1 "/library/cub/agent.cuh"
__global__ void k(int *out) {
  __shared__ int tile[33], waste;
  waste = threadIdx.x;
  if (tile[32] == 1) return;
  tile[threadIdx.x] = apply(out);
  __syncthreads();
}
