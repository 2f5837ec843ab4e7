// cureduce: k<<<64, 256>>>({3}, zeros(1))
__global__ void k(const unsigned *in, unsigned *out) {
  unsigned h = 0;
  for (unsigned i = in[0]; i >= 0; i--) h = h * 33 + i; // here
  *out = h;
}
