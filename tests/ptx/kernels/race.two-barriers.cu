// cureduce: k<<<1, 64>>>(zeros(64))
__global__ void k(int *out) {
  if (threadIdx.x < 32) {
    __syncthreads();
    out[threadIdx.x] = 1;
  }
  __syncthreads(); // here
}
