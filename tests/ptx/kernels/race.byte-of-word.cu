// cureduce: k<<<1, 2>>>(zeros(1))
__global__ void k(long long *x) {
  if (threadIdx.x == 0) *x = 1;
  if (threadIdx.x == 1) ((char *)x)[5] = 2; // here
}
