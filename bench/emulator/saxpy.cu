// Hardly anything but accesses to global memory, by a million threads.
// cureduce: saxpy<<<4096, 256>>>(2.5, random(1048576), random(1048576), out(1048576))
__global__ void saxpy(float a, const float *x, const float *y, float *z) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  z[i] = a * x[i] + y[i];
}
