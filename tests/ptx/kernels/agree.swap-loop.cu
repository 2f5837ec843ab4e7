// cureduce: k<<<4, 32>>>(iota(128), zeros(1))
__global__ void k(const float *in, int *greatest) {
  float value = in[blockIdx.x * 32 + threadIdx.x];
  int old = *greatest;
  while (value > __int_as_float(old)) {
    int guess = old;
    if ((old = atomicCAS(greatest, guess, __float_as_int(value))) == guess) break; // doubt
  }
}
