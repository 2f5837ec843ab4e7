// cureduce: k<<<1, 5>>>(zeros(4))
#include <cuda/atomic>
__global__ void k(int *bins) {
  cuda::atomic_ref<int, cuda::thread_scope_device> bin(bins[threadIdx.x]);
  bin.fetch_add(1); // here
}
