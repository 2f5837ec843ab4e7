// cureduce: k<<<2, 80>>>(out(160))
__global__ void k(int *out) {
  __shared__ int s[80];
  int t = threadIdx.x;
  if (t >= 72) return;
  s[t] = t;
  __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);
  int other = s[t ^ 7];
  assert(__syncthreads_count(t % 2) == 36 && __syncthreads_or(t == 70) && !__syncthreads_and(t));
  if (t < 64) {
    int seen = t % 2 ? __shfl_xor_sync(~0u, t, 1) : __shfl_xor_sync(~0u, -t, 1);
    assert(seen == (t % 2 ? 1 - t : t + 1));
    assert(__match_any_sync(~0u, t / 8) == 0xffu << (t & 24));
  }
  out[blockIdx.x * 80 + t] = other;
}
