// Makes a launch that the driver refuses, in the way that its argument names.
#include <string.h>

__global__ void fill(int *values) { values[threadIdx.x] = 3; }
__global__ void gather(const int *places, int *values) { values[0] = values[places[0] - 1]; }

int main(int, char **argv) {
  int *values, *places;
  cudaMalloc(&values, 400), cudaMalloc(&places, 400), cudaMemset(places, 0, 400);
  auto is = [&](const char *name) { return !strcmp(argv[1], name); };
  // By now, this kernel's launches are only sampled.
  for (int i = 0; is("late") && i < 40; i++) fill<<<1, 1>>>(values);
  if (is("late")) fill<<<1, dim3(32, 33)>>>(values);
  if (is("empty")) fill<<<0, 32>>>(values);
  if (is("shared")) fill<<<1, 32, 1 << 20>>>(values);
  if (is("cause")) fill<<<1, 1025>>>(places), gather<<<1, 1>>>(places, values);
}
