#include <hip/hip_runtime.h>

template <int WIDTH> __device__ int wave_sum(int value) {
  for (int offset = WIDTH / 2; offset; offset /= 2) value += __shfl_down(value, offset);
  return value;
}

__global__ void scan(const int *in, int *out, int n) {
  int i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  int sum = wave_sum<64>(i < n ? in[i] : 0);
  if (threadIdx.x == 0) atomicAdd(out, __popc(sum));
}

int main() {
  int *in, *out, n = 256;
  hipMalloc(&in, n * sizeof(int));
  hipMalloc(&out, sizeof(int));
  hipLaunchKernelGGL(scan, dim3(4), dim3(64), 0, 0, in, out, n);
  return hipDeviceSynchronize() != hipSuccess;
}
