// The same count as in functor.cpp, with lambdas and one result for each pair.
#include "cells.hpp"

#include <cstdio>

template <class Space> int count_wraps(int n) {
  const CellGrid<Space> grid = make_grid<Space>(n);
  const Kokkos::RangePolicy<Space> pairs(0, n * grid.kStencil);
  Kokkos::View<int *, Space> wraps("wraps", pairs.end());
  Kokkos::parallel_for("shifts", pairs, KOKKOS_LAMBDA(int pair) {
    const Coord home = grid.locate(pair / grid.kStencil);
    Coord shift;
    grid.image_shift(home, pair % grid.kStencil, shift);
    for (int k = 0; k < 3; k++) wraps(pair) += shift[k] != 0;
  });
  int total = 0;
  Kokkos::parallel_reduce("total", pairs, KOKKOS_LAMBDA(int pair, int &sum) { sum += wraps(pair); }, total);
  return total;
}

int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  int expected = count_wraps<Kokkos::DefaultHostExecutionSpace>(400);
  int actual = count_wraps<Kokkos::DefaultExecutionSpace>(400);
  std::printf("wraps: host %d, device %d\n", expected, actual);
  return expected != actual;
}
