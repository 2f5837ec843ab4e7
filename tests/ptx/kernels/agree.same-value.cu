// cureduce: k<<<3, 64>>>(zeros(1), out(192))
__global__ void k(int *found, char *bytes) {
  __shared__ int size;
  size = blockDim.x;
  *found = 1;
  bytes[blockIdx.x * size + threadIdx.x] = threadIdx.x;
}
