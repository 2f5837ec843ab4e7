/* The functions that the checks of oracle/sides/cpu/checks.h wrap around the user's expressions.
 * Each returns its argument, and for templates must also accept types that need no check. */
#pragma once

#include "base.h"

/* Follows the definition of a variable that must not be written to. */
#define __CUREDUCE_PROTECT(name)                                                                   \
  ::__cureduce::Protection __cureduce_protect_##name(__builtin_addressof(name), sizeof name)

namespace __cureduce {
/* The name of an arithmetic type without its sign, or NULL for any other type and for bytes. */
template <class Ty> struct Scalar {
  static const bool is_arithmetic = false, is_integer = false;
  static constexpr const char *name() { return 0; }
};
template <class Ty> struct Scalar<const Ty> : Scalar<Ty> {};
template <class Ty> struct Scalar<volatile Ty> : Scalar<Ty> {};
template <class Ty> struct Scalar<const volatile Ty> : Scalar<Ty> {};
#define __CUREDUCE_SCALAR(Ty, text)                                                                \
  template <> struct Scalar<Ty> {                                                                  \
    static const bool is_arithmetic = true, is_integer = (Ty)0.5 == 0;                             \
    static constexpr const char *name() { return text; }                                           \
  };
#define __CUREDUCE_INTEGER(Ty, text)                                                               \
  __CUREDUCE_SCALAR(signed Ty, text) __CUREDUCE_SCALAR(unsigned Ty, text)
__CUREDUCE_SCALAR(char, 0)
__CUREDUCE_SCALAR(bool, "bool")
__CUREDUCE_SCALAR(float, "float")
__CUREDUCE_SCALAR(double, "double")
__CUREDUCE_INTEGER(char, 0)
__CUREDUCE_INTEGER(short, "short")
__CUREDUCE_INTEGER(int, "int")
/* long and long long count as one type, since int64_t may be either. */
__CUREDUCE_INTEGER(long, "long")
__CUREDUCE_INTEGER(long long, "long")

template <class Ty> struct Scalar<Ty &> : Scalar<Ty> {};

#define __CUREDUCE_SIGNED(name, Ty)                                                                \
  static constexpr Ty add_##name(Ty a, Ty b) { return a + b; }                                     \
  static constexpr Ty subtract_##name(Ty a, Ty b) { return a - b; }                                \
  static constexpr Ty multiply_##name(Ty a, Ty b) { return a * b; }                                \
  static constexpr Ty negate_##name(Ty a) { return -a; }
__CUREDUCE_SIGNED(int, int)
__CUREDUCE_SIGNED(long, long)
__CUREDUCE_SIGNED(long_long, long long)
__CUREDUCE_SIGNED(int128, __int128)

/* Hides a value from g++'s constant folder. Numbers go by value, for the sake of bit-fields. */
template <class Ty>
static constexpr __CUREDUCE_UNCHECKED typename When<Scalar<Ty>::is_arithmetic, Ty>::Type
keep(Ty x) {
  return x;
}
template <class Ty>
static constexpr __CUREDUCE_UNCHECKED typename When<!Scalar<Ty>::is_arithmetic, Ty>::Type
keep(Ty &&x) {
  return static_cast<Ty &&>(x);
}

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

struct Protection {
  const volatile void *address;
  __CUREDUCE_UNCHECKED Protection(const volatile void *address, size_t size) : address(address) {
    __cureduce_protect(address, size);
  }
  __CUREDUCE_UNCHECKED ~Protection() { __cureduce_protect(address, 0); }
};

template <size_t Count> static constexpr __CUREDUCE_UNCHECKED size_t below(size_t index) {
  return index < Count ? index
                       : (__cureduce_out_of_bounds("uses an index outside a member array"), index);
}

template <class Ty> __CUREDUCE_VALUE Ty aligned(Ty &&x) {
  if ((size_t)__builtin_addressof(x) % alignof(Ty))
    __cureduce_undefined("accesses a struct at a misaligned address");
  return static_cast<Ty &&>(x);
}

/* The latest accesses through the parameters of one call. */
struct Accesses {
  __cureduce_Accesses list;
  __CUREDUCE_UNCHECKED Accesses() { list.count = 0; }
  template <int Parameter, bool Restricted, bool Writes, class Ty>
  static __CUREDUCE_UNCHECKED Ty note(Ty &&x, Accesses &self) {
    __cureduce_note_access(
        &self.list, {(size_t)__builtin_addressof(x), sizeof x, Parameter, Restricted, Writes});
    return static_cast<Ty &&>(x);
  }
};

template <class Ty> __CUREDUCE_VALUE void fill(Ty &variable) {
  if (__is_trivially_constructible(Ty))
    __cureduce_declare((void *)__builtin_addressof(variable), sizeof variable);
}

template <class Ty> struct IsPointer : Same<Ty, void> {};
template <class Ty> struct IsPointer<Ty *&> : Same<Ty, Ty> {};

template <bool Strict, class Ty> __CUREDUCE_VALUE Ty read(Ty &&x) {
  if (Scalar<Ty>::is_arithmetic || IsPointer<Ty>::value)
    __cureduce_read(__builtin_addressof(x), sizeof x, Strict);
  return static_cast<Ty &&>(x);
}

/* `(float *)p` becomes `cast_to((float *)cast_from(p))`. */
template <class Ty> __CUREDUCE_VALUE Ty *cast_from(Ty *pointer) {
  __cureduce_cast_from(Scalar<Ty>::name());
  return pointer;
}
template <class Ty> __CUREDUCE_VALUE const Ty &cast_from(const Ty &other) {
  __cureduce_cast_from(0);
  return other;
}
template <class Ty> __CUREDUCE_VALUE Ty *cast_to(Ty *pointer) {
  __cureduce_cast_to(Scalar<Ty>::name(), (const volatile void *)pointer);
  return pointer;
}

/* The same for a cast to a reference. */
template <class Ty> __CUREDUCE_VALUE Ty &object_from(Ty &x) {
  return *cast_from(__builtin_addressof(x));
}
template <class Ty> __CUREDUCE_VALUE Ty &object_to(Ty &x) {
  return *cast_to(__builtin_addressof(x));
}
} // namespace __cureduce
