// cureduce: k<<<2, 1>>>(out(2))
__global__ void k(int *out) {
  __shared__ int s;
  if (blockIdx.x == 0) s = 5;
  out[blockIdx.x] = s; // here
}
