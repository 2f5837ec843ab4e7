// Kernels with one slip each, and their references. A line that ends in "slip" must be named.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <vector>

__global__ void transpose(const float *in, float *out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float value = in[y * width + x];
  out[y * width + x] = value; // slip
}
template <class T> void transpose_cpu(const T *in, T *out, int width, int height) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) out[x * height + y] = in[y * width + x];
}

__global__ void threshold(const int *in, unsigned char *mask, int n, int level) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = in[i];
  bool on = value > level; // slip
  mask[i] = on ? 1 : 0;
}
void threshold_cpu(int *in, unsigned char *mask, int n, int level) {
  std::transform(in, in + n, mask, [=](int value) { return value >= level; });
}

__global__ void scale(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) { // slip
    for (int k = 4 * i; k < 4 * i + 4 && k < n; k++) y[k] = 2.5f * x[k];
  }
}
void scale_cpu(const std::vector<float> &x, float *y) {
  if (x.empty()) throw std::runtime_error("no input");
  for (size_t i = 0; i < x.size(); i++) y[i] = 2.5f * x.at(i);
}

__global__ void total(const float *in, float *sum, int n) {
  __shared__ float partial[64];
  float own = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) own += in[i];
  partial[threadIdx.x] = own;
  __syncthreads();
  for (int stride = 32; stride > 1; stride /= 2) { // slip
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) *sum = partial[0];
}
double total_cpu(const float *in, int n) { return std::accumulate(in, in + n, 0.0); }

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int i = 0; i < k; i++)
    sum += a[row * n + i] * b[i * n + col]; // slip
  c[row * n + col] = sum;
}
void matmul_cpu(const float *a, const float *b, float *c, int m, int n, int k) {
  double *sums = (double *)calloc(m * n, sizeof(double));
  for (int row = 0; row < m; row++)
    for (int col = 0; col < n; col++) {
      for (int i = 0; i < k; i++) sums[row * n + col] += a[row * k + i] * b[i * n + col];
      c[row * n + col] = sums[row * n + col];
    }
  printf("done\n");
  free(sums);
}

struct Particle {
  float x, y, vx, vy;
};
__global__ void push(Particle *particles, float dt, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  particles[i].x += dt * particles[i].vx;
  particles[i].y += dt * particles[i].vx; // slip
}
void push_cpu(Particle *particles, float dt, int n) {
  for (Particle *p = particles; p < particles + n; p++) {
    p->x = std::fma(dt, p->vx, p->x);
    p->y = std::fma(dt, p->vy, p->y);
  }
}

__global__ void smooth(const double *u, double *v, int nx, int ny) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= nx || y >= ny) return;
  int left = max(x - 1, 0);
  int right = min(x + 1, nx - 2); // slip
  v[y * nx + x] = (u[y * nx + left] + u[y * nx + right]) / 2;
}
void smooth_cpu(const double *u, double *v, int nx, int ny) {
  double *row = new double[nx];
  for (int y = 0; y < ny; y++) {
    std::copy(u + y * nx, u + (y + 1) * nx, row);
    for (int x = 0; x < nx; x++)
      v[y * nx + x] = (row[std::max(x - 1, 0)] + row[std::min(x + 1, nx - 1)]) / 2;
  }
  delete[] row;
}
