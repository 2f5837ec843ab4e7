// cureduce: k<<<1, 1>>>({2}, out(1))
struct Pair { int x, y; };
__global__ void k(const int *in, int *out) {
  int a[2] = {1, 2};
  Pair p = {3, 4};
  out[0] = a[in[0]] + p.x + p.y; // here
}
