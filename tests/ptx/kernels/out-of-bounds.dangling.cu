// cureduce: k<<<1, 1>>>(out(1))
__device__ int *leak(int x) {
  int a[2] = {x, x}, *p = a;
  return p;
}
__device__ int read(int *p) {
  int b[2] = {3, 4};
  return b[*p & 1]; // here
}
__global__ void k(int *out) { *out = read(leak(1)); }
