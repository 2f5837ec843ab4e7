// cureduce: k<<<1, 1>>>(iota(8), out(1))
__global__ void k(const char *in, int *out) {
  *out = *(const int *)(in + 2); // here
}
