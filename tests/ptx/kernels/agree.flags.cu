// Each block waits for the next, and then reads what all later ones wrote.
// cureduce: k<<<5, 32>>>(zeros(6), out(5))
__global__ void k(volatile int *flags, int *data) {
  int b = blockIdx.x;
  if (threadIdx.x == 0)
    while (b < 4 && flags[b + 1] == 0) {}
  __threadfence();
  __syncthreads();
  if (threadIdx.x != 7) return;
  data[b] = 1;
  for (int i = b + 1; i < 5; i++) data[b] += data[i];
  assert(data[b] == 1 << (4 - b));
  __threadfence();
  flags[b] = 1;
}
