// cureduce: k<<<40, 64>>>(zeros(1), zeros(2560), out(2560))
__global__ void k(unsigned *count, int *data, int *out) {
  int i = blockIdx.x * 64 + threadIdx.x;
  data[i] = i;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(count, 1);
    while (*(volatile unsigned *)count < gridDim.x) {}
    __threadfence();
  }
  __syncthreads();
  out[i] = data[2559 - i];
}
