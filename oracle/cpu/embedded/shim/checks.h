/* What the checks of oracle/cpu/checks.h wrap around the user's expressions. Each hands its
 * argument back, and in a template must accept a type that it has nothing to check in. */
#pragma once

#include "base.h"

/* Follows the definition of a __constant__ variable. */
#define __CUREDUCE_PROTECT(name)                                                                   \
  static int __cureduce_constant_##name = __cureduce_protect(&name, sizeof name);

namespace __cureduce {
/* The name of an arithmetic type without its sign, or NULL for any other type and for bytes. */
template <class T> struct Scalar {
  static const bool is_arithmetic = false;
  static constexpr const char *name() { return 0; }
};
template <class T> struct Scalar<const T> : Scalar<T> {};
template <class T> struct Scalar<volatile T> : Scalar<T> {};
template <class T> struct Scalar<const volatile T> : Scalar<T> {};
#define __CUREDUCE_SCALAR(T, text)                                                                 \
  template <> struct Scalar<T> {                                                                   \
    static const bool is_arithmetic = true;                                                        \
    static constexpr const char *name() { return text; }                                           \
  };
#define __CUREDUCE_INTEGER(T, text)                                                                \
  __CUREDUCE_SCALAR(signed T, text) __CUREDUCE_SCALAR(unsigned T, text)
__CUREDUCE_SCALAR(char, 0)
__CUREDUCE_SCALAR(bool, "bool")
__CUREDUCE_SCALAR(float, "float")
__CUREDUCE_SCALAR(double, "double")
__CUREDUCE_INTEGER(char, 0)
__CUREDUCE_INTEGER(short, "short")
__CUREDUCE_INTEGER(int, "int")
/* Which of the two int64_t is depends on the compiler. */
__CUREDUCE_INTEGER(long, "long")
__CUREDUCE_INTEGER(long long, "long")

template <class T> struct Scalar<T &> : Scalar<T> {};

/* Hides a value from g++'s constant folder. Numbers go by value, for the sake of bit-fields. */
template <class T>
static constexpr __CUREDUCE_UNCHECKED typename When<Scalar<T>::is_arithmetic, T>::Type keep(T x) {
  return x;
}
template <class T>
static constexpr __CUREDUCE_UNCHECKED typename When<!Scalar<T>::is_arithmetic, T>::Type
keep(T &&x) {
  return static_cast<T &&>(x);
}

template <class T> __CUREDUCE_VALUE void fill(T &variable) {
  if (__is_trivially_constructible(T))
    __cureduce_fill((void *)__builtin_addressof(variable), sizeof variable);
}

template <class T> struct IsPointer : Same<T, void> {};
template <class T> struct IsPointer<T *&> : Same<T, T> {};

template <bool Strict, class T> __CUREDUCE_VALUE T read(T &&x) {
  if (Scalar<T>::is_arithmetic || IsPointer<T>::value)
    __cureduce_read(__builtin_addressof(x), sizeof x, Strict);
  return static_cast<T &&>(x);
}

/* `(float *)p` becomes `cast_to((float *)cast_from(p))`. */
template <class T> __CUREDUCE_VALUE T *cast_from(T *pointer) {
  __cureduce_cast_from(Scalar<T>::name());
  return pointer;
}
template <class T> __CUREDUCE_VALUE const T &cast_from(const T &other) {
  __cureduce_cast_from(0);
  return other;
}
template <class T> __CUREDUCE_VALUE T *cast_to(T *pointer) {
  __cureduce_cast_to(Scalar<T>::name(), (const volatile void *)pointer);
  return pointer;
}

/* The same for a cast to a reference. */
template <class T> __CUREDUCE_VALUE T &object_from(T &x) {
  return *cast_from(__builtin_addressof(x));
}
template <class T> __CUREDUCE_VALUE T &object_to(T &x) { return *cast_to(__builtin_addressof(x)); }
} // namespace __cureduce
