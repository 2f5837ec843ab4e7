// cureduce: k<<<1, 1>>>(zeros(1))
__global__ void k(int *p) {
  p[0] = 1;
  p[1] = 2;
}
