// cureduce: k<<<1, 2>>>(zeros(1))
__global__ void k(int *x) {
  if (threadIdx.x == 0) *x = 2;
  *x = 1; // here
}
