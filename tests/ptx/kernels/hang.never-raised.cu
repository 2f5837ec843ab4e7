// cureduce: k<<<4, 64>>>(zeros(1))
__global__ void k(int *flag) {
  while (atomicAdd(flag, 0) == 0) {} // here
}
