// cureduce: k<<<1, 1>>>(iota(2))
__global__ void k(int *x) {
  x[0] = __ldg(x) + 1;
  x[1] = __ldg(x); // here
}
