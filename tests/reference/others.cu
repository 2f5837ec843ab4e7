// Kernels that are right but for rounding, and references that are of no use.
__global__ void dot(const float *a, const float *b, float *sum, float *scratch, int n) {
  float own = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) own += a[i] * b[i];
  scratch[threadIdx.x] = own;
  __syncthreads();
  if (threadIdx.x) return;
  for (int i = 1; i < blockDim.x; i++) own += scratch[i];
  *sum = own;
}
double dot_cpu(const float *a, const float *b, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += (double)a[i] * b[i];
  return sum;
}

// All that is left of large values is their rounding error.
__global__ void residual(const float *u, const float *v, float *r) {
  float x = u[threadIdx.x];
  r[threadIdx.x] = x * 0.1f * 10 - v[threadIdx.x];
}

__global__ void twice(const int *in, int *out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = 2 * in[threadIdx.x];
}
void twice_cpu(const int *in, int *out, int n) {
  for (int i = 0; i < n; i++) out[i] = in[i] + in[i]; // line 27
}
void zeros_cpu(int *out, int n) {
  for (int i = 0; i < n; i++) out[i] = 0;
}

__host__ __device__ int sign(int x) {
#ifdef __CUDA_ARCH__
  return x > 0;
#else
  return x >= 0;
#endif
}
__global__ void signs(const int *in, int *out) { out[threadIdx.x] = sign(in[threadIdx.x]); }

__global__ void largest(const float *in, float *out) {
  float most = 0;
  for (int i = 0; i < 2; i++) most = fmaxf(most, in[2 * threadIdx.x + i]);
  out[threadIdx.x] = most;
}
