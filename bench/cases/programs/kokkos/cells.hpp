// Bins points of a periodic box into cells, and finds the image shift of each neighbouring cell.
#pragma once
#include <Kokkos_Core.hpp>

using Point = Kokkos::Array<double, 3>;
using Coord = Kokkos::Array<int, 3>;

template <class T> KOKKOS_INLINE_FUNCTION T lesser(T a, T b) { return a < b ? a : b; }
template <class T> KOKKOS_INLINE_FUNCTION T greater(T a, T b) { return a > b ? a : b; }

template <class Space> struct CellGrid {
  static constexpr int kStencil = 27;
  Point origin, length;
  Coord cells;
  bool periodic[3];
  Kokkos::View<double *[3], Kokkos::LayoutRight, Space> points;

  KOKKOS_INLINE_FUNCTION Coord locate(int i) const {
    Coord c;
    for (int k = 0; k < 3; k++) {
      int raw = (int)Kokkos::floor((points(i, k) - origin[k]) / length[k] * cells[k]);
      c[k] = greater(lesser(raw, cells[k] - 1), 0);
    }
    return c;
  }

  KOKKOS_INLINE_FUNCTION int flatten(const Coord &c) const { return (c[2] * cells[1] + c[1]) * cells[0] + c[0]; }

  KOKKOS_INLINE_FUNCTION void image_shift(const Coord &c, int slot, Coord &shift) const {
    const Coord step = {{slot % 3 - 1, slot / 3 % 3 - 1, slot / 9 - 1}};
    for (int k = 0; k < 3; k++) {
      shift[k] = 0;
      if (!periodic[k]) continue;
      if (c[k] == 0 && step[k] == -1) shift[k] = -1;
      if (c[k] == cells[k] - 1 && step[k] == 1) shift[k] = 1;
    }
  }
};

// The same points in any memory space.
template <class Space> CellGrid<Space> make_grid(int n) {
  CellGrid<Space> grid = {{{0, 0, 0}}, {{64, 64, 64}}, {{16, 16, 8}}, {true, true, true}};
  grid.points = decltype(grid.points)("points", n);
  auto points = Kokkos::create_mirror_view(grid.points);
  unsigned state = 2024;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) {
      state = state * 1664525u + 1013904223u;
      points(i, k) = (state >> 8) / 16777216.0 * 64.0;
    }
  Kokkos::deep_copy(grid.points, points);
  return grid;
}
