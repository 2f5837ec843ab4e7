// Kernels that the side must decline, for a reason that holds the text after `because`.

//// unsupported inline-ptx because: inline PTX
// cureduce: k<<<1, 1>>>(out(1))
#define LANE(x) asm volatile("mov.u32 %0, %%laneid;" : "=r"(x))
__global__ void k(unsigned *out) { LANE(out[0]); }

//// unsupported grid-barrier because: whole grid
// cureduce: k<<<2, 1>>>()
#include <cooperative_groups.h>
__global__ void k() { cooperative_groups::this_grid().sync(); }

//// unsupported later-block because: later one
// cureduce: k<<<2, 1>>>(zeros(1))
__global__ void k(int *flag) {
  if (blockIdx.x == 1) atomicExch(flag, 1);
  while (atomicAdd(flag, 0) == 0) {}
}

//// unsupported later-block-by-volatile because: later one
// cureduce: k<<<2, 1>>>(zeros(1))
__global__ void k(volatile int *flag) {
  if (blockIdx.x == 1) *flag = 1;
  while (*flag == 0) {}
}

//// unsupported large-launch because: takes the host
// cureduce: k<<<2000000000, 1024>>>()
__global__ void k() {}

//// unsupported clock because: clock
// cureduce: k<<<1, 1>>>(out(1))
__global__ void k(long long *out) { out[0] = clock64(); }

//// unsupported texture because: tex1Dfetch
// cureduce: k<<<1, 1>>>(out(1), 0)
__global__ void k(float *out, unsigned long long texture) { out[0] = tex1Dfetch<float>(texture, 0); }

//// unsupported cub because: CUB
// cureduce: k<<<1, 1>>>()
#include <cub/config.cuh>
__global__ void k() {}

//// unsupported unreadable because: kernel.cu:3: use of undeclared identifier 'missing'
// cureduce: k<<<1, 1>>>()
__global__ void k() {
  missing();
}

//// unsupported undefined-function because: elsewhere
// cureduce: k<<<1, 1>>>()
extern "C" __device__ void elsewhere();
__global__ void k() { elsewhere(); }
