// cureduce: k<<<1, 4>>>(out(4))
__global__ void k(float *out) {
  out[threadIdx.x] += 1; // here
}
