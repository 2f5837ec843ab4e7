// cureduce: k<<<1, 1>>>(iota(4), out(1))
struct Flags { unsigned a : 3, b : 4, c : 5; };
__global__ void k(const int *in, int *out) {
  Flags f;
  f.a = in[1], f.c = in[2];
  *out = f.b; // here
}
