/* The floating-point intrinsics: directed rounding, conversions, and the fast approximations, which
 * are computed exactly here. */
#pragma once

#include "math.h"
#include "vector.h"

/* glibc's <math.h> declares these names for itself, so they must be declared as it does. */
#define __CUREDUCE_FAST(name, ...)                                                                 \
  extern "C" __device__ float __##name(__VA_ARGS__) noexcept __CUREDUCE_FAST_AS(name);
#ifdef __CUDA__
#define __CUREDUCE_FAST_AS(name)
#else
#define __CUREDUCE_FAST_AS(name) __asm__(#name)
#endif
__CUREDUCE_FAST(cosf, float)
__CUREDUCE_FAST(exp10f, float)
__CUREDUCE_FAST(exp2f, float)
__CUREDUCE_FAST(expf, float)
__CUREDUCE_FAST(log10f, float)
__CUREDUCE_FAST(log2f, float)
__CUREDUCE_FAST(logf, float)
__CUREDUCE_FAST(sinf, float)
__CUREDUCE_FAST(tanf, float)
__CUREDUCE_FAST(tanhf, float)
extern "C" __device__ float __powf(float, float) noexcept __CUREDUCE_RENAME(fast_powf);
extern "C" __device__ void __sincosf(float, float *, float *) noexcept __CUREDUCE_RENAME(sincosf);
__CUREDUCE_LIBC(int __isnanf(float) noexcept)
__CUREDUCE_LIBC(int __isnan(double) noexcept)
__CUREDUCE_LIBC(int __finitef(float) noexcept)
__CUREDUCE_LIBC(int __finite(double) noexcept)
__CUREDUCE_LIBC(int __signbitf(float) noexcept __CUREDUCE_RENAME(signbitf))
__CUREDUCE_LIBC(int __signbit(double) noexcept __CUREDUCE_RENAME(signbit))
__CUREDUCE_LIBC(int __isinff(float) noexcept __CUREDUCE_RENAME(isinff))
__CUREDUCE_LIBC(int __isinf(double) noexcept __CUREDUCE_RENAME(isinf))

__CUREDUCE_VALUE float fdividef(float x, float y) { return x / y; }
__CUREDUCE_VALUE double fdivide(double x, double y) { return x / y; }
__CUREDUCE_VALUE float __fdividef(float x, float y) {
  return fabsf(y) > 8.5070592e37f /* 2^126 */ ? x * copysignf(0, y) : x / y;
}
__CUREDUCE_VALUE float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
__CUREDUCE_VALUE float __frsqrt_rn(float x) { return rsqrtf(x); }

#define __CUREDUCE_REINTERPRET(name, To, From)                                                     \
  __CUREDUCE_VALUE To name(From x) { return __cureduce::bits<To>(x); }
__CUREDUCE_REINTERPRET(__float_as_int, int, float)
__CUREDUCE_REINTERPRET(__float_as_uint, unsigned, float)
__CUREDUCE_REINTERPRET(__int_as_float, float, int)
__CUREDUCE_REINTERPRET(__uint_as_float, float, unsigned)
__CUREDUCE_REINTERPRET(__double_as_longlong, long long, double)
__CUREDUCE_REINTERPRET(__longlong_as_double, double, long long)
__CUREDUCE_REINTERPRET(__double2loint, int, double)
__CUREDUCE_VALUE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__CUREDUCE_VALUE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}
__CUREDUCE_VALUE double __int2double_rn(int x) { return x; }
__CUREDUCE_VALUE double __uint2double_rn(unsigned x) { return x; }

#define __CUREDUCE_COMPUTE(Ty, mode, declarator, operation, ...)                                   \
  __CUREDUCE_VALUE Ty declarator {                                                                 \
    return (Ty)__cureduce_compute(operation, sizeof(Ty), __cureduce_##mode, __VA_ARGS__);          \
  }
#define __CUREDUCE_ARITHMETIC(Ty, prefix, fused, mode)                                             \
  __CUREDUCE_COMPUTE(Ty, mode, prefix##add_##mode(Ty a, Ty b), '+', a, b, 0)                       \
  __CUREDUCE_COMPUTE(Ty, mode, prefix##sub_##mode(Ty a, Ty b), '+', a, -b, 0)                      \
  __CUREDUCE_COMPUTE(Ty, mode, prefix##mul_##mode(Ty a, Ty b), '*', a, b, 0)                       \
  __CUREDUCE_COMPUTE(Ty, mode, prefix##div_##mode(Ty a, Ty b), '/', a, b, 0)                       \
  __CUREDUCE_COMPUTE(Ty, mode, prefix##rcp_##mode(Ty a), '/', 1, a, 0)                             \
  __CUREDUCE_COMPUTE(Ty, mode, prefix##sqrt_##mode(Ty a), 'r', a, 0, 0)                            \
  __CUREDUCE_COMPUTE(Ty, mode, fused##_##mode(Ty a, Ty b, Ty c), 'f', a, b, c)

#define __CUREDUCE_TO_INTEGER(Real, name, Ty, mode)                                                \
  __CUREDUCE_VALUE Ty __##Real##2##name##_##mode(Real x) {                                         \
    return (Ty)__cureduce_to_integer(sizeof(Ty), __cureduce_##mode, (Ty)-1 < 0, sizeof x, x);      \
  }
#define __CUREDUCE_FROM_INTEGER(Real, name, Ty, mode)                                              \
  __CUREDUCE_VALUE Real __##name##2##Real##_##mode(Ty x) {                                         \
    return (Real)__cureduce_from_integer(sizeof(Real), __cureduce_##mode, (Ty)-1 < 0, x);          \
  }
#define __CUREDUCE_CONVERSIONS(name, Ty, mode)                                                     \
  __CUREDUCE_TO_INTEGER(float, name, Ty, mode)                                                     \
  __CUREDUCE_TO_INTEGER(double, name, Ty, mode)                                                    \
  __CUREDUCE_FROM_INTEGER(float, name, Ty, mode)

#define __CUREDUCE_ON_PAIRS(name, mode)                                                            \
  __CUREDUCE_VALUE float2 name##2_##mode(float2 a, float2 b) {                                     \
    return {name##_##mode(a.x, b.x), name##_##mode(a.y, b.y)};                                     \
  }

#define __CUREDUCE_ROUNDING(mode)                                                                  \
  __CUREDUCE_ARITHMETIC(float, __f, __fmaf, mode)                                                  \
  __CUREDUCE_ARITHMETIC(double, __d, __fma, mode)                                                  \
  __CUREDUCE_CONVERSIONS(int, int, mode)                                                           \
  __CUREDUCE_CONVERSIONS(uint, unsigned, mode)                                                     \
  __CUREDUCE_CONVERSIONS(ll, long long, mode)                                                      \
  __CUREDUCE_CONVERSIONS(ull, unsigned long long, mode)                                            \
  __CUREDUCE_FROM_INTEGER(double, ll, long long, mode)                                             \
  __CUREDUCE_FROM_INTEGER(double, ull, unsigned long long, mode)                                   \
  __CUREDUCE_VALUE float __fmaf_ieee_##mode(float a, float b, float c) {                           \
    return __fmaf_##mode(a, b, c);                                                                 \
  }                                                                                                \
  __CUREDUCE_ON_PAIRS(__fadd, mode)                                                                \
  __CUREDUCE_ON_PAIRS(__fmul, mode)                                                                \
  __CUREDUCE_VALUE float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                           \
    return {__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y)};                           \
  }                                                                                                \
  __CUREDUCE_VALUE float __double2float_##mode(double x) {                                         \
    return (float)__cureduce_round(sizeof(float), __cureduce_##mode, x);                           \
  }
__CUREDUCE_ROUNDING(rn)
__CUREDUCE_ROUNDING(rz)
__CUREDUCE_ROUNDING(ru)
__CUREDUCE_ROUNDING(rd)
