// A small program with a real NVVM 13.0 miscompile in its third launch. The second differs from the
// unoptimized code by rounding alone. smooth.recording is its recording.
struct Line {
  int count;
  double *values;
};

__constant__ double weight;
__device__ const unsigned char taps[16] = {8, 3, 1};

__global__ void fill(Line line) { line.values[threadIdx.x] = 1 + weight * threadIdx.x; }

__global__ void residue(const double *q, double *out) {
  double x = q[threadIdx.x];
  out[threadIdx.x] = x * x - q[threadIdx.x + 32];
}

__global__ void smooth(const Line *line, double *out) {
  double window[7], mean = 0;
  for (int k = 0; k < 7; k++) window[k] = line->values[threadIdx.x + k];
#pragma unroll 4
  for (int k = 6; k >= 0; k--) mean += taps[(unsigned)k % 3u] * window[k];
  out[threadIdx.x] = mean * weight;
}

int main() {
  const double tenth = 0.1;
  double squares[32], *out;
  for (int i = 0; i < 32; i++) squares[i] = (1 + tenth * i) * (1 + tenth * i);
  Line line = {64}, *copy;
  cudaMalloc(&line.values, 64 * sizeof(double));
  cudaMalloc(&out, 40 * sizeof(double));
  cudaMalloc(&copy, sizeof line);
  cudaMemcpyToSymbol(weight, &tenth, sizeof tenth);
  cudaMemcpy(copy, &line, sizeof line, cudaMemcpyHostToDevice);
  fill<<<1, 64>>>(line);
  cudaMemcpy(line.values + 32, squares, sizeof squares, cudaMemcpyHostToDevice);
  residue<<<1, 32>>>(line.values, out);
  smooth<<<1, 32>>>(copy, out + 8);
  return cudaDeviceSynchronize();
}
