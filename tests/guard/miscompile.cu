// NVVM of CUDA 13.0 miscompiles the unrolled loop.
#include <stdio.h>
__device__ char taps[16] = {8, 3, 1};
__global__ void weigh(int *out) {
  int sum = 0;
#pragma unroll 4
  for (int k = 6; k >= 0; k--) sum += taps[(unsigned)k % 3];
  out[threadIdx.x] = sum + threadIdx.x * 1000 + blockIdx.x * 100000;
}
int weigh_cpu(int thread) {
  const char host_taps[] = {8, 3, 1};
  int sum = 0;
  for (int k = 0; k <= 6; k++) sum += host_taps[k % 3];
  return sum + thread * 1000;
}
int main() {
  int got[2], *d, errors = 0;
  if (cudaMalloc(&d, sizeof got) != cudaSuccess) return 2;
  weigh<<<1, 2>>>(d);
  if (cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 2; i++)
    if (got[i] != weigh_cpu(i)) printf("MISMATCH at %d\n", i), errors++;
  cudaFree(d);
  return errors > 0;
}
