// The sum over one warp. It has a race for a value that nobody uses.
#pragma once
#include "array.hpp"

namespace loom {

template <class Body> __global__ void add_up(const Body body, double *total) {
  __shared__ double parts[32];
  parts[threadIdx.x] = body(threadIdx.x);
  __syncwarp();
  for (unsigned step = 16; step; step /= 2) {
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];
    __syncwarp();
  }
  if (threadIdx.x == 0) *total = parts[0];
  if (threadIdx.x > 0) parts[threadIdx.x] = parts[threadIdx.x - 1];
}

template <class Body> void sum(const Body &body, const Array<double> &total) {
  add_up<<<1, 32>>>(body, &total(0));
}

} // namespace loom
