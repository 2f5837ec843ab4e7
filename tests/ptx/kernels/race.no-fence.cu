// cureduce: k<<<4, 1>>>(out(4), zeros(1), zeros(1))
__global__ void k(int *parts, unsigned *count, int *total) {
  parts[blockIdx.x] = blockIdx.x;
  if (atomicAdd(count, 1) == gridDim.x - 1)
    for (int i = 0; i < gridDim.x; i++) *total += parts[i]; // here
}
