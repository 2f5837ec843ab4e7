// cureduce: k<<<1, 32>>>(out(32))
__global__ void k(int *out) {
  out[threadIdx.x] = __ballot_sync(0xffff, 1); // here
}
