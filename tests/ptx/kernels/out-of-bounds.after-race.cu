// cureduce: k<<<2, 2>>>(zeros(3))
__global__ void k(int *out) {
  out[0] += 1;
  out[blockIdx.x * 2 + threadIdx.x] = 1; // here
}
