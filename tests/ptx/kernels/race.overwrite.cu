// Everyone reads, and the last to do so then writes.
// cureduce: k<<<1, 64>>>(zeros(1), out(64))
__global__ void k(int *x, int *out) {
  out[threadIdx.x] = *x;
  __syncwarp();
  if (threadIdx.x == 63) *x = 1; // here
}
