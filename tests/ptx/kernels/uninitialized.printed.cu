// cureduce: k<<<1, 1>>>({0})
__global__ void k(const int *in) {
  double a[2];
  a[in[0]] = 1;
  printf("%d %5.2f\n", 1, a[1]); // here
}
