// cureduce: k<<<1, 64>>>(zeros(1), zeros(2), zeros(1))
__global__ void k(volatile int *stage, int *data, int *out) {
  for (int i = 0; threadIdx.x == 0 && i < 2; i++) {
    data[i] = 1; // here
    __threadfence();
    *stage = i + 1;
  }
  if (threadIdx.x != 32) return;
  while (*stage < 1) {}
  __threadfence();
  *out = data[1]; // here
}
