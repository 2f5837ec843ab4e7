// cureduce: k<<<6, 64>>>(zeros(3), zeros(3))
__global__ void k(int *locks, int *counts) {
  int i = threadIdx.x % 3;
  while (atomicCAS(&locks[i], 0, 1) != 0) {}
  __threadfence();
  counts[i] += 1;
  __threadfence();
  atomicExch(&locks[i], 0);
}
