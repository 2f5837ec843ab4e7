// cureduce: release<<<1, 1>>>(out(2))
__global__ void release(int *version) {
  version[0] = __CUDACC_VER_MAJOR__;
  version[1] = __CUDACC_VER_MINOR__;
}
