// cureduce: k<<<1, 32>>>(iota(32), out(1))
__global__ void k(const int *in, int *out) {
  __shared__ volatile int s[32];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int d = 16; d > 0; d /= 2)
    if (t < d) s[t] += s[t + d]; // here
  if (t == 0) *out = s[0];
}
