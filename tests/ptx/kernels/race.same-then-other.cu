// cureduce: k<<<1, 2>>>(zeros(1))
__global__ void k(int *x) {
  *x = 1;
  if (threadIdx.x == 1) *x = 2; // here
}
