// NVVM 13.0 miscompiles the unrolled loop.
#include <loom/each.hpp>
#include <loom/sum.hpp>

namespace {
__device__ const unsigned char taps[16] = {8, 3, 1};

struct Smoother {
  loom::Array<double> line;
  __device__ double operator()(int i) const {
    double window[7], mean = 0;
    for (int k = 0; k < 7; k++) window[k] = line(i + k);
#pragma unroll 4
    for (int k = 6; k >= 0; k--) mean += taps[(unsigned)k % 3u] * window[k];
    return mean;
  }
};
} // namespace

void smooth(loom::Array<double> line, loom::Array<double> out, char way) {
  Smoother smoother{line};
  auto body = [=] __device__(int i) { out(i) = smoother(i); };
  if (way == 'a') loom::each(64, body);
  if (way == 'c') loom::each_from_constant(64, body);
  if (way == 's') loom::sum(smoother, out);
}
