// cureduce: k<<<2, 1>>>(zeros(1), zeros(1))
__global__ void k(int *data, int *flag) {
  if (blockIdx.x == 0) {
    __threadfence();
    *data = 1;
    atomicExch(flag, 1);
  } else if (atomicAdd(flag, 0)) {
    *data += 1; // here
  }
}
