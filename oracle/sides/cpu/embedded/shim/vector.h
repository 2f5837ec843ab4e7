/* CUDA's vector types, with their alignments and their make_ functions. */
#pragma once

#include "base.h"

#define __CUREDUCE_VECTOR4(name, Ty, alignment)                                                    \
  struct __align__(alignment) name { Ty x, y, z, w; };                                             \
  __CUREDUCE_ANYWHERE name make_##name(Ty x, Ty y, Ty z, Ty w) { return {x, y, z, w}; }

#define __CUREDUCE_VECTORS(name, Ty)                                                               \
  struct name##1 { Ty x; };                                                                        \
  struct __align__(2 * sizeof(Ty)) name##2 { Ty x, y; };                                           \
  struct name##3 { Ty x, y, z; };                                                                  \
  __CUREDUCE_ANYWHERE name##1 make_##name##1(Ty x) { return {x}; }                                 \
  __CUREDUCE_ANYWHERE name##2 make_##name##2(Ty x, Ty y) { return {x, y}; }                        \
  __CUREDUCE_ANYWHERE name##3 make_##name##3(Ty x, Ty y, Ty z) { return {x, y, z}; }               \
  __CUREDUCE_VECTOR4(name##4, Ty, sizeof(Ty) < 4 ? 4 * sizeof(Ty) : 16)

#define __CUREDUCE_WIDE_VECTORS(name, Ty)                                                          \
  __CUREDUCE_VECTORS(name, Ty)                                                                     \
  __CUREDUCE_VECTOR4(name##4_16a, Ty, 16)                                                          \
  __CUREDUCE_VECTOR4(name##4_32a, Ty, 32)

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
