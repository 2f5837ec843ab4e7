// A parallel loop. Its body is the kernel's argument, or lies in constant memory.
#pragma once
#include "array.hpp"

#include <algorithm>
#include <utility>

#define LOOM_LAMBDA [=] __host__ __device__

namespace loom {

template <class Body> struct Loop {
  Body body;
  std::pair<int, int> range;
  __device__ void operator()() const {
    int i = range.first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < range.second) body(i);
  }
};

static __constant__ unsigned long parcel[64];

template <class Driver> __global__ void launch(const Driver driver) { driver(); }
template <class Driver, int Threads>
__global__ void __launch_bounds__(Threads) launch(const Driver driver) {
  driver();
}
template <class Driver> __global__ void launch() { (*reinterpret_cast<const Driver *>(parcel))(); }

template <class Body> void each(int count, const Body &body) {
  launch<<<(count + 31) / 32, 32>>>(Loop<Body>{body, {0, count}});
}

template <class Body> void each_from_constant(int count, const Body &body) {
  Loop<Body> loop{body, {0, count}};
  cudaMemcpyToSymbol(parcel, &loop, sizeof loop);
  launch<Loop<Body>><<<(count + 31) / 32, 32>>>();
}

} // namespace loom
