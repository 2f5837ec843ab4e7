// cureduce: k<<<100, 32>>>(zeros(1), zeros(1), zeros(1))
__global__ void k(volatile int *flag, int *data, int *out) {
  if (threadIdx.x) return;
  if (blockIdx.x == 0) {
    *data = 42; // here
    __threadfence();
    *flag = 1;
  } else if (blockIdx.x == 99) {
    int ready = *flag;
    __threadfence();
    *out = ready + *data; // here
    while (!*flag) {}
  }
}
