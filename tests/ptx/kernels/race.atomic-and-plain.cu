// cureduce: k<<<4, 1>>>(zeros(1), zeros(1))
__global__ void k(int *count, int *out) {
  atomicAdd(count, 1);
  if (blockIdx.x == 3) *out = *count; // here
}
