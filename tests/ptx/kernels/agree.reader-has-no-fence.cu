// cureduce: k<<<2, 1>>>(zeros(1), zeros(1), out(1))
__global__ void k(int *flag, int *data, int *out) {
  if (blockIdx.x == 0) {
    *data = 42;
    __threadfence();
    atomicExch(flag, 1);
  } else {
    while (!atomicAdd(flag, 0)) {}
    *out = *data; // doubt
  }
}
