// Launches in each way that the recorder knows, all of them correct. The argument is how many
// launches of `count` follow.
#include <cstdlib>

__device__ int total;

__global__ void add(int *p, int n) { p[threadIdx.x] += n; }
__global__ void count() { total++; }
__global__ void fetch(float *p, cudaTextureObject_t t) { p[0] = tex1Dfetch<float>(t, 1); }

int main(int argc, char **argv) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  int *pooled, *pinned, n = 3;
  cudaMallocAsync(&pooled, 256, stream);
  cudaMemsetAsync(pooled, 1, 256, stream);
  cudaMallocHost(&pinned, 128);
  add<<<1, 32, 0, stream>>>(pooled + 32, 1);
  add<<<1, 32, 0, stream>>>(pinned, 2);
  cudaLaunchConfig_t config = {1, 32, 0, stream};
  cudaLaunchKernelEx(&config, add, pooled, n);
  void *arguments[] = {&pooled, &n};
  cudaLaunchCooperativeKernel((void *)add, 1, 32, arguments, 0, stream);

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add<<<1, 32, 0, stream>>>(pooled, 5);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, stream);

  float *texels;
  cudaMalloc(&texels, 256);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {texels, cudaCreateChannelDesc<float>(), 256};
  cudaTextureDesc description = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &description, nullptr);
  fetch<<<1, 1>>>(texels, texture);

  for (int i = argc > 1 ? atoi(argv[1]) : 0; i > 0; i--) count<<<1, 1>>>();
  return cudaDeviceSynchronize() || cudaGetLastError();
}
