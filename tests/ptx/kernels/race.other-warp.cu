// cureduce: k<<<1, 64>>>(out(64))
__global__ void k(int *out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x; // here
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 32]; // here
}
