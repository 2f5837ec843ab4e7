// cureduce: k<<<4, 1>>>(zeros(1), zeros(4), zeros(1))
__global__ void k(int *count, int *parts, int *total) {
  if (blockIdx.x) {
    parts[blockIdx.x] = 1; // here
    __threadfence();
    atomicAdd(count, 1);
  } else {
    while (atomicAdd(count, 0) < 2) {}
    __threadfence();
    *total = parts[1] + parts[2] + parts[3]; // here
  }
}
