// cureduce: k<<<1, 1>>>(iota(4), out(1))
__global__ void k(const int *in, int *out) {
  int index[2];
  index[in[0]] = 1;
  *out = in[index[in[1]]]; // here
}
