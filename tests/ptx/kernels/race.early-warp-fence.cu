// The fence stands before what the other lanes write.
// cureduce: k<<<2, 32>>>(zeros(32), zeros(1), zeros(32))
__global__ void k(int *data, int *flag, int *out) {
  if (blockIdx.x == 0) {
    __threadfence();
    data[threadIdx.x] = 7; // here
    __syncwarp();
    if (threadIdx.x == 0) atomicExch(flag, 1);
  } else {
    while (!atomicAdd(flag, 0)) {}
    __threadfence();
    if (threadIdx.x) out[threadIdx.x] = data[threadIdx.x]; // here
  }
}
