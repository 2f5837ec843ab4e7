// The device's math library, in double precision.
// cureduce: wave<<<256, 256>>>(random(65536, 0.1, 9.0), out(65536))
__global__ void wave(const double *x, double *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = sin(x[i]) * exp(-x[i]) + pow(x[i], 1.5) / log(x[i] + 2);
}
