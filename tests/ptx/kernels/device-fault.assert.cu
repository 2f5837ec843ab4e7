// cureduce: k<<<1, 4>>>(iota(4))
__global__ void k(const int *in) {
  assert(in[threadIdx.x] < 3); // here
}
