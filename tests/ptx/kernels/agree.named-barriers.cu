// One warp produces and another consumes, while a third takes no part.
// cureduce: k<<<1, 96>>>(out(32))
__global__ void k(int *out) {
  __shared__ int s[32];
  int lane = threadIdx.x % 32, sum = 0;
  for (int i = 0; i < 4; i++) {
    if (threadIdx.x < 32) {
      if (i > 0) asm volatile("bar.sync 2, 64;" ::: "memory");
      s[lane] = i * lane;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += s[31 - lane];
      if (i < 3) asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  __syncthreads();
  if (threadIdx.x / 32 == 1) assert((out[lane] = sum) == 6 * (31 - lane));
}
