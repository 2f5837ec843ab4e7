// cureduce: release<<<1, 1>>>(out(3))
#include <cmath>
#include <cstdint>

__global__ void release(int32_t *version) {
  version[0] = __CUDACC_VER_MAJOR__;
  version[1] = __CUDACC_VER_MINOR__;
  version[2] = sqrtf(16.0f);
}
