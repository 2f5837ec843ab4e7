// Uses a variable of each kind, a pointer that a kernel stores, and a harmless overrun.
// With an argument, it then makes the device fault.
#include <stdio.h>

__constant__ int factor;
__device__ int total = 100;

extern "C" __global__ void scale(int *values, int **last) {
  values[threadIdx.x] *= factor;
  atomicAdd(&total, values[threadIdx.x]);
  *last = values + 3;
}

extern "C" __global__ void overrun(int *values) { values[4] = 1; }

int main(int argc, char **) {
  int host[4] = {1, 2, 3, 4}, three = 3, sum, fourth, *values, **last, *pointer;
  cudaMalloc(&values, sizeof host);
  cudaMalloc(&last, sizeof *last);
  cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  scale<<<1, 4>>>(values, last);
  overrun<<<1, 1>>>(values);
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  cudaMemcpy(&pointer, last, sizeof pointer, cudaMemcpyDeviceToHost);
  cudaMemcpy(&fourth, pointer, sizeof fourth, cudaMemcpyDeviceToHost);
  if (argc > 1) overrun<<<1, 1>>>(host);
  cudaDeviceSynchronize();
  cudaGetLastError();
  printf("%d %d: %s\n", sum, fourth, cudaGetErrorString(cudaDeviceSynchronize()));
}
