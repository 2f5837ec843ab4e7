// cureduce: k<<<1, 4>>>(iota(4))
__global__ void k(const int *in) {
  if (in[threadIdx.x] == 2) __trap(); // here
}
