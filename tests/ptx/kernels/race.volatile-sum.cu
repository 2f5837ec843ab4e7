// cureduce: k<<<2, 2>>>(zeros(1))
__global__ void k(volatile int *sum) {
  *sum += 1; // here
}
