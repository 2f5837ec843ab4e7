// Counts the periodic wraps that a neighbour search will make, on the GPU and on the host.
#include "cells.hpp"

#include <cstdio>

struct Occupancy {};
struct PerPair {};

template <class Space> struct Survey {
  CellGrid<Space> grid;

  KOKKOS_INLINE_FUNCTION void operator()(Occupancy, int i, int &sum) const {
    sum += grid.flatten(grid.locate(i)) % 7;
  }

  KOKKOS_INLINE_FUNCTION void operator()(PerPair, int pair, int &sum) const {
    const Coord home = grid.locate(pair / grid.kStencil);
    Coord shift;
    grid.image_shift(home, pair % grid.kStencil, shift);
    for (int k = 0; k < 3; k++) sum += shift[k] != 0;
  }
};

template <class Space, class Tag> int survey(int points, int count) {
  int sum = 0;
  Kokkos::parallel_reduce("survey", Kokkos::RangePolicy<Space, Tag>(0, count),
                          Survey<Space>{make_grid<Space>(points)}, sum);
  return sum;
}

template <class Tag> bool compare(const char *name, int points, int count) {
  int expected = survey<Kokkos::DefaultHostExecutionSpace, Tag>(points, count);
  int actual = survey<Kokkos::DefaultExecutionSpace, Tag>(points, count);
  std::printf("%s: host %d, device %d\n", name, expected, actual);
  return expected == actual;
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  const int n = 400;
  bool ok = compare<Occupancy>("occupancy", n, n);
  ok &= compare<PerPair>("wraps", n, n * 27);
  return !ok;
}
