// cureduce: k<<<2, 128>>>(random(1024), out(1024))
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
using Load = cub::BlockLoad<unsigned, 128, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Store = cub::BlockStore<unsigned, 128, 4, cub::BLOCK_STORE_TRANSPOSE>;
using Sort = cub::BlockRadixSort<unsigned, 128, 4>;
using Scan = cub::BlockScan<int, 128>;
using Reduce = cub::BlockReduce<double, 128>;
using Raking = cub::BlockReduce<int, 128, cub::BLOCK_REDUCE_RAKING>;
using WarpScan = cub::WarpScan<float>;
using WarpReduce = cub::WarpReduce<int, 16>;
__global__ void k(const unsigned *in, unsigned *out) {
  __shared__ Load::TempStorage load;
  __shared__ Store::TempStorage store;
  __shared__ Sort::TempStorage sort;
  __shared__ Scan::TempStorage scan;
  __shared__ Reduce::TempStorage reduce;
  __shared__ Raking::TempStorage raking;
  __shared__ WarpScan::TempStorage warp_scan[4];
  __shared__ WarpReduce::TempStorage warp_reduce[8];
  int t = threadIdx.x, before, total;
  unsigned keys[4];
  out += blockIdx.x * 512;
  Load(load).Load(in + blockIdx.x * 512, keys);
  Sort(sort).Sort(keys);
  Store(store).Store(out, keys);
  __syncthreads();
  for (int i = t; i < 511; i += 128) assert(out[i] <= out[i + 1]);
  Scan(scan).ExclusiveSum(t, before, total);
  assert(before == t * (t - 1) / 2 && total == 8128);
  double sum = Reduce(reduce).Sum(t * 0.5, 100);
  int raked = Raking(raking).Sum(t), part = WarpReduce(warp_reduce[t / 16]).Sum(1);
  assert(t != 0 || (sum == 2475 && raked == 8128 && part == 16));
  float running;
  WarpScan(warp_scan[t / 32]).InclusiveSum(2.0f, running);
  assert(running == 2 * (t % 32 + 1));
}
