/* What the checks of oracle/cpu/checks.h wrap around the user's expressions. Each hands its
 * argument back, and in a template must accept a type that it has nothing to check in. */
#pragma once

#include "base.h"

/* Follows the definition of a variable that must not be written to. */
#define __CUREDUCE_PROTECT(name)                                                                   \
  ::__cureduce::Protection __cureduce_protect_##name(__builtin_addressof(name), sizeof name)

namespace __cureduce {
/* The name of an arithmetic type without its sign, or NULL for any other type and for bytes. */
template <class T> struct Scalar {
  static const bool is_arithmetic = false, is_integer = false;
  static constexpr const char *name() { return 0; }
};
template <class T> struct Scalar<const T> : Scalar<T> {};
template <class T> struct Scalar<volatile T> : Scalar<T> {};
template <class T> struct Scalar<const volatile T> : Scalar<T> {};
#define __CUREDUCE_SCALAR(T, text)                                                                 \
  template <> struct Scalar<T> {                                                                   \
    static const bool is_arithmetic = true, is_integer = (T)0.5 == 0;                              \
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

/* `a *= b` becomes `target(a) *= b`, which keeps the product before it assigns it. */
template <class T> struct Target {
  T &x;
  template <class U> constexpr T &operator+=(U y) const { return x = keep(x + y), x; }
  template <class U> constexpr T &operator-=(U y) const { return x = keep(x - y), x; }
  template <class U> constexpr T &operator*=(U y) const { return x = keep(x * y), x; }
};
template <class T>
static constexpr typename When<Scalar<T>::is_integer, Target<T>>::Type target(T &x) {
  return {x};
}
template <class T> static constexpr typename When<!Scalar<T>::is_integer, T>::Type target(T &&x) {
  return static_cast<T &&>(x);
}

struct Protection {
  const volatile void *address;
  __CUREDUCE_UNCHECKED Protection(const volatile void *address, size_t size) : address(address) {
    __cureduce_protect(address, size);
  }
  __CUREDUCE_UNCHECKED ~Protection() { __cureduce_protect(address, 0); }
};

template <class T> __CUREDUCE_VALUE T only_index(T index) {
  if (index != 0) __cureduce_out_of_bounds("uses an index other than 0 of an array of one element");
  return index;
}

template <class T> __CUREDUCE_VALUE T aligned(T &&x) {
  if ((size_t)__builtin_addressof(x) % alignof(T))
    __cureduce_undefined("accesses a struct at a misaligned address");
  return static_cast<T &&>(x);
}

/* The latest accesses through the parameters of one call. */
struct Accesses {
  __cureduce_Accesses list;
  __CUREDUCE_UNCHECKED Accesses() { list.count = 0; }
  template <int Parameter, bool Restricted, bool Writes, class T>
  static __CUREDUCE_UNCHECKED T note(T &&x, Accesses &self) {
    __cureduce_note_access(
        &self.list, {(size_t)__builtin_addressof(x), sizeof x, Parameter, Restricted, Writes});
    return static_cast<T &&>(x);
  }
};

template <class T> __CUREDUCE_VALUE void fill(T &variable) {
  if (__is_trivially_constructible(T))
    __cureduce_declare((void *)__builtin_addressof(variable), sizeof variable);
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
