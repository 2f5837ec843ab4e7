/* The functions that check_signed_arithmetic() moves operations into, where UBSan checks them. */
#pragma once

#include "checks.h"

namespace __cureduce {
#define __CUREDUCE_SIGNED(name, Ty)                                                                \
  static constexpr Ty add_##name(Ty a, Ty b) { return a + b; }                                     \
  static constexpr Ty subtract_##name(Ty a, Ty b) { return a - b; }                                \
  static constexpr Ty multiply_##name(Ty a, Ty b) { return a * b; }                                \
  static constexpr Ty negate_##name(Ty a) { return -a; }
__CUREDUCE_SIGNED(int, int)
__CUREDUCE_SIGNED(long, long)
__CUREDUCE_SIGNED(long_long, long long)
__CUREDUCE_SIGNED(int128, __int128)

/* `a *= b` becomes `target(a) *= b`, which passes the product through keep() before it assigns
 * it. */
template <class Ty> struct Target {
  Ty &x;
  template <class Other> constexpr Ty &operator+=(Other y) const { return x = keep(x + y), x; }
  template <class Other> constexpr Ty &operator-=(Other y) const { return x = keep(x - y), x; }
  template <class Other> constexpr Ty &operator*=(Other y) const { return x = keep(x * y), x; }
};
template <class Ty>
static constexpr typename When<Scalar<Ty>::is_integer, Target<Ty>>::Type target(Ty &x) {
  return {x};
}
template <class Ty>
static constexpr typename When<!Scalar<Ty>::is_integer, Ty>::Type target(Ty &&x) {
  return static_cast<Ty &&>(x);
}
} // namespace __cureduce
