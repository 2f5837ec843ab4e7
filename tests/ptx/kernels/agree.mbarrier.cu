// cureduce: k<<<2, 64>>>(iota(128), out(128))
#include <cuda/barrier>
__global__ void k(const int *in, int *out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int tile[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (t == 0) init(&barrier, 64);
  __syncthreads();
  cuda::memcpy_async(&tile[t], &in[i], sizeof(int), barrier);
  barrier.arrive_and_wait();
  int mirrored = tile[63 - t];
  auto token = barrier.arrive();
  assert(mirrored == (i ^ 63));
  barrier.wait(cuda::std::move(token));
  tile[t] = -t;
  if (t >= 48) return barrier.arrive_and_drop();
  barrier.arrive_and_wait();
  out[i] = tile[63 - t];
  barrier.arrive_and_wait();
}
