// CUB headers: stream compaction that reuses its temporary storage without a barrier. The verdict
// is `race`.
// cureduce: compact<<<2, 64>>>(random(256, 0, 100), zeros(256), zeros(2), zeros(2), 40)
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

constexpr int kThreads = 64, kItems = 2;

struct Larger {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};

__device__ inline bool passes(int value, int threshold) { return value > threshold && value % 7 != 0; }

__global__ void compact(const int *values, int *kept, int *counts, int *peaks, int threshold) {
  using Load = cub::BlockLoad<int, kThreads, kItems>;
  using Scan = cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  using Reduce = cub::BlockReduce<int, kThreads>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } storage;

  const int base = blockIdx.x * kThreads * kItems;
  int items[kItems], flags[kItems], places[kItems], total;
  Load(storage.load).Load(values + base, items);
  __syncthreads();

  for (int i = 0; i < kItems; i++) flags[i] = passes(items[i], threshold);
  Scan(storage.scan).ExclusiveSum(flags, places, total);
  for (int i = 0; i < kItems; i++)
    if (flags[i]) kept[base + places[i]] = items[i];

  const int peak = Reduce(storage.reduce).Reduce(items, Larger());
  if (threadIdx.x == 0) {
    counts[blockIdx.x] = total;
    peaks[blockIdx.x] = peak;
  }
}
