// cureduce: k<<<1, 8>>>(out(8))
__global__ void k(int *out) {
  __shared__ int a[8], b[8], c[8];
  int t = threadIdx.x;
  a[t] = b[t] = c[t] = t;
  __syncthreads();
  out[t] = a[t] + b[t + 1] + c[t]; // here
}
