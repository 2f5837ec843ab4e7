// cureduce: k<<<1, 4>>>(iota(4), out(4))
__global__ void k(const int *in, int *out) {
  out[threadIdx.x] = 100 % (in[threadIdx.x] - 2); // here
}
