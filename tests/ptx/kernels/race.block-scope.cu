// cureduce: k<<<2, 1>>>(zeros(1))
__global__ void k(int *count) {
  atomicAdd_block(count, 1); // here
}
