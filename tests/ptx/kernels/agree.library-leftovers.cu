// cureduce: k<<<1, 32>>>(out(32))
#line 1 "/library/cub/agent.cuh"
__global__ void k(int *out) {
  __shared__ int tile[33], waste;
  tile[threadIdx.x] = threadIdx.x;
  waste = threadIdx.x; // doubt
  __syncthreads();
  int next = 0;
  if (tile[threadIdx.x + 1] > 0) next = 1; // doubt
  out[threadIdx.x] = threadIdx.x == 31 || next;
}
