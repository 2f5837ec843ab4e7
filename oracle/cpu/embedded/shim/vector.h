/* CUDA's vector types, with their alignments and their make_ functions. */
#pragma once

#include "base.h"

#define __CUREDUCE_VECTOR4(name, T, alignment)                                                     \
  struct __align__(alignment) name { T x, y, z, w; };                                              \
  __CUREDUCE_ANYWHERE name make_##name(T x, T y, T z, T w) { return {x, y, z, w}; }

#define __CUREDUCE_VECTORS(name, T)                                                                \
  struct name##1 { T x; };                                                                         \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                             \
  struct name##3 { T x, y, z; };                                                                   \
  __CUREDUCE_ANYWHERE name##1 make_##name##1(T x) { return {x}; }                                  \
  __CUREDUCE_ANYWHERE name##2 make_##name##2(T x, T y) { return {x, y}; }                          \
  __CUREDUCE_ANYWHERE name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                  \
  __CUREDUCE_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __CUREDUCE_WIDE_VECTORS(name, T)                                                           \
  __CUREDUCE_VECTORS(name, T)                                                                      \
  __CUREDUCE_VECTOR4(name##4_16a, T, 16)                                                           \
  __CUREDUCE_VECTOR4(name##4_32a, T, 32)

__CUREDUCE_VECTORS(char, signed char)
__CUREDUCE_VECTORS(uchar, unsigned char)
__CUREDUCE_VECTORS(short, short)
__CUREDUCE_VECTORS(ushort, unsigned short)
__CUREDUCE_VECTORS(int, int)
__CUREDUCE_VECTORS(uint, unsigned)
__CUREDUCE_VECTORS(float, float)
__CUREDUCE_WIDE_VECTORS(long, long)
__CUREDUCE_WIDE_VECTORS(ulong, unsigned long)
__CUREDUCE_WIDE_VECTORS(longlong, long long)
__CUREDUCE_WIDE_VECTORS(ulonglong, unsigned long long)
__CUREDUCE_WIDE_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
};
