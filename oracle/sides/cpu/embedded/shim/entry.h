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
template <class Ty> struct Sizes {
  static const size_t whole = sizeof(Ty), element = sizeof(Ty);
};
template <class Ty, size_t Count> struct Sizes<Ty[Count]> {
  static const size_t whole = sizeof(Ty) * Count, element = Sizes<Ty>::element;
};
template <class Ty> struct Sizes<Ty[]> {
  static const size_t whole = 0, element = Sizes<Ty>::element;
};

/* `__shared__ int a[8]` becomes `static int (&a)[8] = Shared{"a"}`. */
struct Shared {
  const char *name;
  template <class Ty> __CUREDUCE_UNCHECKED operator Ty &() const {
    return *(Ty *)__cureduce_shared(name, Sizes<Ty>::whole, Sizes<Ty>::element);
  }
};
} // namespace __cureduce
#endif
