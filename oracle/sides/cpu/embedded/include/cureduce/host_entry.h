/* What the user's own reference needs beyond the shim: the types of the kernel's parameters, and
 * the rest of the C library's allocators, whose blocks the server's free() must know. */
#pragma once

#include <malloc.h>

#define __CUREDUCE_PARAMETER(kernel, index) ::__cureduce::Parameter<decltype(+kernel), index>::Type

namespace __cureduce {
/* A pointer loses its const, since a reference often takes plain pointers for its inputs too. */
template <class Ty> struct Writable {
  typedef Ty Type;
};
template <class Ty> struct Writable<const Ty *> {
  typedef Ty *Type;
};

template <class Kernel, int Index> struct Parameter;
template <class First, class... Rest, int Index>
struct Parameter<void (*)(First, Rest...), Index> : Parameter<void (*)(Rest...), Index - 1> {};
template <class First, class... Rest>
struct Parameter<void (*)(First, Rest...), 0> : Writable<First> {};
} // namespace __cureduce

#ifndef __CUDA__
extern "C" void *calloc(size_t count, size_t size) noexcept {
  return memset(malloc(count * size), 0, count * size);
}

/* The server keeps a block's size before it. */
extern "C" __CUREDUCE_UNCHECKED void *realloc(void *old, size_t size) noexcept {
  size_t kept = old ? ((size_t *)old)[-1] : 0;
  void *block = memcpy(malloc(size), old, kept < size ? kept : size);
  free(old);
  return block;
}
#endif
