// cureduce: k<<<2, 128>>>({2})
__global__ void k(const unsigned *step) {
  for (unsigned i = 0; i != 7; i += *step) __syncthreads(); // here
}
