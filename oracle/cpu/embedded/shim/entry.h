/* What the rewritten source uses in place of CUDA's own machinery: the entry point for the server,
 * and storage for __shared__ variables. */
#pragma once

#include "base.h"

#ifdef __CUDA__
#define __CUREDUCE_LAUNCH(...)
#else

/* Ends the source. The rest of the arguments are the variables that the launch sets, as
 * `{&a, sizeof a}, {&b, sizeof b},`. */
#define __CUREDUCE_LAUNCH(kernel, ...)                                                             \
  extern "C" {                                                                                     \
  __CUREDUCE_EXPORT __cureduce::Variable __cureduce_variables[] = {__VA_ARGS__{0, 0}};             \
  __CUREDUCE_EXPORT __CUREDUCE_UNCHECKED void __cureduce_kernel(void **arguments) {                \
    __cureduce::call(kernel, arguments);                                                           \
  }                                                                                                \
  void *__dso_handle;                                                                              \
  }
#define __CUREDUCE_EXPORT __attribute__((visibility("default")))

namespace __cureduce {
struct Variable {
  const volatile void *address;
  size_t size;
};

template <int Count, int... Indexes> struct Caller : Caller<Count - 1, Count - 1, Indexes...> {};
template <int... Indexes> struct Caller<0, Indexes...> {
  template <class... Parameters>
  static __CUREDUCE_UNCHECKED void call(void (*kernel)(Parameters...), void **arguments) {
    kernel(*(Parameters *)arguments[Indexes]...);
  }
};

template <class... Parameters>
__CUREDUCE_VALUE void call(void (*kernel)(Parameters...), void **arguments) {
  Caller<sizeof...(Parameters)>::call(kernel, arguments);
}

/* The size of a type, which is 0 for an array without a bound, and that of its scalars or structs.
 */
template <class T> struct Sizes {
  static const size_t whole = sizeof(T), element = sizeof(T);
};
template <class T, size_t Count> struct Sizes<T[Count]> {
  static const size_t whole = sizeof(T) * Count, element = Sizes<T>::element;
};
template <class T> struct Sizes<T[]> {
  static const size_t whole = 0, element = Sizes<T>::element;
};

/* `__shared__ int a[8]` becomes `static int (&a)[8] = Shared{"a"}`. */
struct Shared {
  const char *name;
  template <class T> __CUREDUCE_UNCHECKED operator T &() const {
    return *(T *)__cureduce_shared(name, Sizes<T>::whole, Sizes<T>::element);
  }
};
} // namespace __cureduce
#endif
