// A launch in clusters, one of a kernel that asks for them itself, and one that leaves its buffer
// by far. faults.recording is its recording.
__global__ void mark(int *p) { p[blockIdx.x] = 1; }
__global__ void __cluster_dims__(2) paired(int *p) { p[blockIdx.x] = 2; }
__global__ void stray(int *p, long step) { p[threadIdx.x * step] = 3; }

int main() {
  int *p;
  cudaMalloc(&p, 16);
  cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config = {4, 1, 0, nullptr, &pairs, 1};
  cudaLaunchKernelEx(&config, mark, p);
  paired<<<4, 1>>>(p);
  stray<<<1, 2>>>(p, 1L << 40);
  mark<<<1, 1>>>(p);
  return cudaDeviceSynchronize() != cudaSuccess;
}
