// cureduce: k<<<1, 1>>>(iota(7), out(1))
__global__ void k(const int *in, int *out) {
  int4 v = ((const int4 *)in)[1]; // here
  *out = v.x;
}
