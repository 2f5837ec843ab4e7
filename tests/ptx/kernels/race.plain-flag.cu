// cureduce: k<<<1, 64>>>(zeros(1))
__global__ void k(int *flag) {
  if (threadIdx.x == 63) *flag = 1; // here
  if (threadIdx.x == 0)
    while (*flag == 0) {} // here
}
