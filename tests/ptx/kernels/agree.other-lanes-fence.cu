// cureduce: k<<<2, 32>>>(zeros(32), zeros(1), zeros(32))
__global__ void k(int *data, volatile int *flag, int *out) {
  if (blockIdx.x == 0) {
    data[threadIdx.x] = 7;
    __threadfence();
    __syncwarp();
    if (threadIdx.x == 0) *flag = 1;
  } else {
    while (!*flag) {}
    __threadfence();
    out[threadIdx.x] = data[threadIdx.x]; // doubt
  }
}
