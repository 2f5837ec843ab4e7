// cureduce: k<<<2, 2>>>(zeros(1), zeros(1))
#include <cuda/atomic>
__global__ void k(int *turn, int *data) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ticket(*turn);
  int mine = 3 - (blockIdx.x * 2 + threadIdx.x);
  while (ticket.load(cuda::memory_order_acquire) != mine) {}
  *data = *data * 10 + mine;
  assert(mine < 3 || *data == 123);
  ticket.store(mine + 1, cuda::memory_order_release);
}
