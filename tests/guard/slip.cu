#include <stdio.h>
__global__ void scale(float *v, int n) {
  int i = threadIdx.x, unused = 1;
  if (i < n - 1) v[i] = v[i] * 1.5f;
}
void scale_cpu(float *v, int n) {
  for (int i = 0; i < n; i++) v[i] = v[i] * 1.5f;
}
int main() {
  float got[4] = {0.1f, 0.2f, 0.3f, 0.7f}, want[4] = {0.1f, 0.2f, 0.3f, 0.7f}, *d;
  cudaMalloc(&d, sizeof got);
  cudaMemcpy(d, got, sizeof got, cudaMemcpyHostToDevice);
  scale<<<1, 4>>>(d, 4);
  cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
  scale_cpu(want, 4);
  for (int i = 0; i < 4; i++)
    if (want[i] != got[i]) puts("MISMATCH");
}
