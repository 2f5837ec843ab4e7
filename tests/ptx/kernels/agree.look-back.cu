// Each block waits for the value of the one before, through a function, and needs no fence for it.
// cureduce: k<<<100, 32>>>(zeros(100))
__device__ int peek(volatile int *at) { return *at; }
__global__ void k(volatile int *sums) {
  int before = 0;
  if (threadIdx.x) return;
  while (blockIdx.x && !(before = peek(sums + blockIdx.x - 1))) {}
  sums[blockIdx.x] = before + 1;
}
