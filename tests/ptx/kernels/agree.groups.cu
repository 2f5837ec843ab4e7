// cureduce: k<<<2, 128>>>(zeros(1), out(256))
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void k(int *count, int *out) {
  __shared__ int s[128];
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  int t = block.thread_rank();
  s[t] = t;
  tile.sync();
  assert(s[t ^ 5] == (t ^ 5));
  assert(cg::reduce(tile, t, cg::plus<int>()) == t / 8 * 64 + 28);
  assert(cg::reduce(tile, t * 0.5f, cg::greater<float>()) == (t | 7) * 0.5f);
  assert(cg::inclusive_scan(tile, 1) == t % 8 + 1);
  assert(cg::labeled_partition(cg::tiled_partition<32>(block), t % 4).size() == 8);
  assert(cg::reduce(cg::tiled_partition<64>(block), t, cg::plus<int>()) == t / 64 * 4096 + 2016); // doubt
  if (t % 3 == 0) {
    auto active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(count, active.size());
  }
  block.sync();
  out[cg::this_grid().thread_rank()] = s[127 - t];
}
