// Two kernels with the same parameters. The second stops one element short.
#include <cstdio>
#include <vector>

__constant__ int step;

__global__ void fill(const int *in, int *out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = 1000 + 37 * threadIdx.x + in[threadIdx.x];
}

__global__ void shift(const int *in, int *out, int n) {
  if (threadIdx.x < n - 1) out[threadIdx.x] = in[threadIdx.x] + step;
}

void randomize(int *values, int n) {
  for (int i = 0; i < n; i++) values[i] = i * i % 7;
}

void shift_cpu(int count, int by, const int *source, int *result) {
  for (int i = 0; i < count; i++) result[i] = source[i] + by;
}

int main() {
  const int n = 20, by = 5;
  std::vector<int> values(n), want(n), got(n);
  randomize(values.data(), n);
  int *a, *b;
  cudaMalloc(&a, n * sizeof(int));
  cudaMalloc(&b, n * sizeof(int));
  cudaMemcpy(a, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(step, &by, sizeof by);
  fill<<<1, 32>>>(a, b, n);
  cudaMemcpy(values.data(), b, n * sizeof(int), cudaMemcpyDeviceToHost);
  shift<<<1, 32>>>(b, a, n);
  cudaMemcpy(got.data(), a, n * sizeof(int), cudaMemcpyDeviceToHost);
  shift_cpu(n, by, values.data(), want.data());
  FILE *file = fopen("want.bin", "wb");
  fwrite(want.data(), sizeof(int), n, file);
  fclose(file);
  return got != want;
}
