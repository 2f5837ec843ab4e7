// cureduce: k<<<1, 1>>>(iota(4), zeros(1))
struct Range { short low, high; };
__device__ Range make(int low) {
  Range r;
  r.low = low;
  return r;
}
__global__ void k(const int *in, int *out) {
  if (make(in[1]).high > 2) // here
    *out = 1;
}
