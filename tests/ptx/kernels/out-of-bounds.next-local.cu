// cureduce: k<<<1, 1>>>({4}, out(1))
__global__ void k(const int *in, int *out) {
  int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8}, c[4] = {};
  out[0] = a[in[0] - 1] + b[in[0]] + c[in[0] - 1]; // here
}
