/* CUDA's qualifiers and predefined macros, and the few tools that the rest of the shim uses. */
#pragma once

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#endif

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __launch_bounds__(...)
#define __forceinline__ __inline__ __attribute__((always_inline))

/* A function of the C library. Clang takes the host's and the device's for overloads. */
#define __CUREDUCE_LIBC(...)                                                                       \
  extern "C" __VA_ARGS__;                                                                          \
  extern "C" __device__ __VA_ARGS__;
#define __CUREDUCE_RENAME(name)
#define __CUREDUCE_UNCHECKED
#else
/* __shared__ stays undefined: each such declaration is rewritten, and one that was not must fail.
 */
#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __forceinline__ __inline__
#define __noinline__

#define __CUREDUCE_LIBC(...) extern "C" __VA_ARGS__;
/* Sends the calls of a library function to the server's version of it. */
#define __CUREDUCE_RENAME(name) __asm__("__cureduce_" #name)
#define __CUREDUCE_UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#endif

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(count)
#define __cluster_dims__(...)

/* The include guards of the toolkit's headers that would define all this again, and the macros that
 * its other headers expect from those. */
#define __HOST_DEFINES_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __MATH_FUNCTIONS_H__
#define __COMMON_FUNCTIONS_H__
#define __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#define __device_builtin__
#define __cudart_builtin__
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define CUDARTAPI
#define CUDARTAPI_CDECL

/* An intrinsic on values. Those that follow a pointer of the user's are __CUREDUCE_ACCESS, which
 * leaves the sanitizers on. */
#define __CUREDUCE_VALUE static inline __device__ __CUREDUCE_UNCHECKED
#define __CUREDUCE_ACCESS static inline __device__
#define __CUREDUCE_ANYWHERE static inline __host__ __device__ __CUREDUCE_UNCHECKED

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
#ifndef NULL
#define NULL __null
#endif

#define __CUREDUCE_SERVICE extern "C" __host__ __device__
#include "../server/services.h"
#include "traits.h"

namespace __cureduce {
typedef long long i64;
typedef unsigned long long u64;

/* The bytes of a value as another type, cut short or padded with zeros. */
template <class To, class From> __CUREDUCE_ANYWHERE To bits(From from) {
  union {
    u64 all;
    From from;
    To to;
  } both = {0};
  both.from = from;
  return both.to;
}

__CUREDUCE_ANYWHERE i64 clamp(i64 x, i64 low, i64 high) {
  return x < low ? low : x > high ? high : x;
}
} // namespace __cureduce
