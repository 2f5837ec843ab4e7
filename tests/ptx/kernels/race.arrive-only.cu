// cureduce: k<<<1, 2>>>(out(2))
#include <cuda/barrier>
__global__ void k(int *out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ int tile[2];
  if (threadIdx.x == 0) init(&barrier, 2);
  __syncthreads();
  tile[threadIdx.x] = 1; // here
  auto token = barrier.arrive();
  out[threadIdx.x] = tile[1 - threadIdx.x]; // here
  barrier.wait(cuda::std::move(token));
}
