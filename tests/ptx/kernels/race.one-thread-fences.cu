// A fence covers nothing that other threads wrote since the last barrier.
// cureduce: k<<<2, 64>>>(zeros(64), zeros(1), zeros(64))
__global__ void k(int *data, int *flag, int *out) {
  if (blockIdx.x == 0) {
    data[threadIdx.x] = 7; // here
    if (threadIdx.x == 63) __threadfence();
    __syncthreads();
    if (threadIdx.x == 63) atomicExch(flag, 1);
  } else {
    while (!atomicAdd(flag, 0)) {}
    __threadfence();
    out[threadIdx.x] = data[threadIdx.x]; // here
  }
}
