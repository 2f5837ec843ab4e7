// cureduce: k<<<1, 4>>>(iota(4), out(4), out(4))
struct Cell { char tag; double value; unsigned a : 3, b : 9; short s[3]; };
__device__ __noinline__ Cell make(int x) {
  Cell c;
  c.tag = x, c.value = x * 0.5, c.a = x, c.b = 300, c.s[0] = c.s[1] = c.s[2] = -x;
  return c;
}
__global__ void k(const int *in, Cell *cells, int *scratch) {
  __shared__ Cell shared[4];
  int t = threadIdx.x, unset[2];
  shared[t] = make(in[t]);
  __syncthreads();
  Cell c = cells[t] = shared[3 - t];
  assert(c.a == 3 - t && c.b == 300 && c.s[2] == t - 3);
  unset[in[0]] = 1;
  scratch[t] = unset[1];
  scratch[t] = t > 9 ? unset[1] : unset[0];
}
