/* The functions that the checks of oracle/sides/cpu/checks.h wrap around the user's expressions.
 * Each returns its argument, and for templates must also accept types that need no check.
 *
 * They serve both the host and the device: base.h or ../device_checks.h comes first, and defines
 * their qualifiers and the services that they call. */
#pragma once

#include "traits.h"

/* Follows the definition of a variable that must not be written to. */
#define __CUREDUCE_PROTECT(name)                                                                   \
  ::__cureduce::Protection __cureduce_protect_##name(__builtin_addressof(name), sizeof name)

namespace __cureduce {
/* The name of an arithmetic type without its sign, or NULL for any other type and for bytes. */
template <class Ty> struct Scalar {
  static const bool is_arithmetic = false, is_integer = false;
  static constexpr __CUREDUCE_UNCHECKED const char *name() { return 0; }
};
template <class Ty> struct Scalar<const Ty> : Scalar<Ty> {};
template <class Ty> struct Scalar<volatile Ty> : Scalar<Ty> {};
template <class Ty> struct Scalar<const volatile Ty> : Scalar<Ty> {};
#define __CUREDUCE_SCALAR(Ty, text)                                                                \
  template <> struct Scalar<Ty> {                                                                  \
    static const bool is_arithmetic = true, is_integer = (Ty)0.5 == 0;                             \
    static constexpr __CUREDUCE_UNCHECKED const char *name() { return text; }                      \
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

/* Hides a value from g++'s constant folder. Numbers go by value, for the sake of bit-fields and of
 * constants that have no address. */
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

struct Protection {
  const volatile void *address;
  __CUREDUCE_UNCHECKED Protection(const volatile void *address, size_t size) : address(address) {
    __cureduce_protect(address, size);
  }
  __CUREDUCE_UNCHECKED ~Protection() { __cureduce_protect(address, 0); }
};

template <size_t Count> static constexpr __CUREDUCE_UNCHECKED size_t below(size_t index) {
  return index < Count ? index
                       : (__cureduce_out_of_bounds("uses an index outside an array"), index);
}

template <class Ty> __CUREDUCE_VALUE Ty aligned(Ty &&x) {
  if ((size_t)__builtin_addressof(x) % alignof(Ty))
    __cureduce_undefined("accesses a struct at a misaligned address");
  return static_cast<Ty &&>(x);
}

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
