/* A stand-in for the toolkit's header: reductions and scans within a warp. */
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __CUREDUCE_COMBINER(name, formula)                                                         \
  template <class T> struct name {                                                                 \
    __device__ T operator()(T a, T b) const { return formula; }                                    \
  };
__CUREDUCE_COMBINER(less, b < a ? b : a)
__CUREDUCE_COMBINER(greater, a < b ? b : a)
__CUREDUCE_COMBINER(bit_and, (a & b))
__CUREDUCE_COMBINER(bit_or, a | b)
__CUREDUCE_COMBINER(bit_xor, a ^ b)
__CUREDUCE_COMBINER(plus, a + b)

template <class T, class Combine>
__CUREDUCE_ACCESS T inclusive_scan(const coalesced_group &group, T value, Combine combine) {
  for (unsigned by = 1; by < group.size(); by *= 2) {
    T before = group.shfl_up(value, by);
    if (by <= group.thread_rank()) value = combine(value, before);
  }
  return value;
}
template <class T, class Combine>
__CUREDUCE_ACCESS T exclusive_scan(const coalesced_group &group, T value, Combine combine) {
  T before = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? before : T();
}
template <class T> __CUREDUCE_ACCESS T inclusive_scan(const coalesced_group &group, T value) {
  return inclusive_scan(group, value, plus<T>());
}
template <class T> __CUREDUCE_ACCESS T exclusive_scan(const coalesced_group &group, T value) {
  return exclusive_scan(group, value, plus<T>());
}

template <class T, class Combine>
__CUREDUCE_ACCESS T reduce(const coalesced_group &group, T value, Combine combine) {
  return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

/* In the device's order, which decides how floats round. */
template <unsigned Size, class Parent, class T, class Combine>
__CUREDUCE_ACCESS T reduce(const thread_block_tile<Size, Parent> &tile, T value, Combine combine) {
  for (unsigned flip = Size / 2; flip; flip /= 2)
    value = combine(value, tile.shfl_xor(value, flip));
  return value;
}

} // namespace cooperative_groups
