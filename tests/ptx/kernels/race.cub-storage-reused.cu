// cureduce: k<<<1, 64>>>(out(2))
#include <cub/block/block_reduce.cuh>
__global__ void k(int *out) {
  __shared__ cub::BlockReduce<int, 64>::TempStorage storage;
  for (int i = 0; i < 2; i++) {
    int sum = cub::BlockReduce<int, 64>(storage).Sum(i + 1); // here
    if (threadIdx.x == 0) out[i] = sum;
  }
}
