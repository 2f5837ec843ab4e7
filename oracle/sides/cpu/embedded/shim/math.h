/* The math library. What C has comes from the host's libm, and the server has CUDA's additions.
 * C++'s overloads are templates, which yield to those of <cmath> where the user includes it. */
#pragma once

#include "base.h"

namespace __cureduce {
template <class Result, class Ty>
using ForFloat = typename When<Same<Ty, float>::value, Result>::Type;

template <class Result, class Ty>
using ForReal = typename When<Same<Ty, float>::value || Same<Ty, double>::value, Result>::Type;
} // namespace __cureduce

/* Declares the double and the float function. `where` is HOST or SERVER, and `shape` a macro that
 * gives the parameters for a type. */
#define __CUREDUCE_FROM_HOST(name)
#define __CUREDUCE_FROM_SERVER(name) __CUREDUCE_RENAME(name)
#define __CUREDUCE_PAIR(where, Double, Float, name, shape)                                         \
  __CUREDUCE_LIBC(Double name(shape(double)) noexcept __CUREDUCE_FROM_##where(name))               \
  __CUREDUCE_LIBC(Float name##f(shape(float)) noexcept __CUREDUCE_FROM_##where(name##f))

#define __CUREDUCE_X(Ty) Ty
#define __CUREDUCE_XX(Ty) Ty, Ty
#define __CUREDUCE_XXX(Ty) Ty, Ty, Ty
#define __CUREDUCE_XXXX(Ty) Ty, Ty, Ty, Ty
#define __CUREDUCE_XN(Ty) Ty, int
#define __CUREDUCE_XL(Ty) Ty, long
#define __CUREDUCE_NX(Ty) int, Ty
#define __CUREDUCE_TEXT(Ty) const char *
#define __CUREDUCE_X_OUT(Ty) Ty, Ty *
#define __CUREDUCE_X_OUT2(Ty) Ty, Ty *, Ty *
#define __CUREDUCE_X_OUTN(Ty) Ty, int *
#define __CUREDUCE_XX_OUTN(Ty) Ty, Ty, int *
#define __CUREDUCE_ARRAY(Ty) int, const Ty *

#define __CUREDUCE_UNARY_TO(where, Double, Float, name)                                            \
  __CUREDUCE_PAIR(where, Double, Float, name, __CUREDUCE_X)                                        \
  template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForFloat<Float, Ty> name(Ty x) {             \
    return name##f(x);                                                                             \
  }
#define __CUREDUCE_UNARY(where, name) __CUREDUCE_UNARY_TO(where, double, float, name)

#define __CUREDUCE_BINARY(where, name)                                                             \
  __CUREDUCE_PAIR(where, double, float, name, __CUREDUCE_XX)                                       \
  template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForFloat<float, Ty> name(Ty x, Ty y) {       \
    return name##f(x, y);                                                                          \
  }

/* The float overload goes by the first argument. */
#define __CUREDUCE_MIXED(where, Double, Float, name, shape)                                        \
  __CUREDUCE_PAIR(where, Double, Float, name, shape)                                               \
  template <class Ty, class... Rest>                                                               \
  __CUREDUCE_ANYWHERE __cureduce::ForFloat<Float, Ty> name(Ty x, Rest... rest) {                   \
    return name##f(x, rest...);                                                                    \
  }

__CUREDUCE_UNARY(HOST, acos)
__CUREDUCE_UNARY(HOST, acosh)
__CUREDUCE_UNARY(HOST, asin)
__CUREDUCE_UNARY(HOST, asinh)
__CUREDUCE_UNARY(HOST, atan)
__CUREDUCE_UNARY(HOST, atanh)
__CUREDUCE_UNARY(HOST, cbrt)
__CUREDUCE_UNARY(HOST, ceil)
__CUREDUCE_UNARY(HOST, cos)
__CUREDUCE_UNARY(HOST, cosh)
__CUREDUCE_UNARY(HOST, erf)
__CUREDUCE_UNARY(HOST, erfc)
__CUREDUCE_UNARY(HOST, exp)
__CUREDUCE_UNARY(HOST, exp10)
__CUREDUCE_UNARY(HOST, exp2)
__CUREDUCE_UNARY(HOST, expm1)
__CUREDUCE_UNARY(HOST, fabs)
__CUREDUCE_UNARY(HOST, floor)
__CUREDUCE_UNARY(HOST, j0)
__CUREDUCE_UNARY(HOST, j1)
__CUREDUCE_UNARY(HOST, lgamma)
__CUREDUCE_UNARY(HOST, log)
__CUREDUCE_UNARY(HOST, log10)
__CUREDUCE_UNARY(HOST, log1p)
__CUREDUCE_UNARY(HOST, log2)
__CUREDUCE_UNARY(HOST, logb)
__CUREDUCE_UNARY(HOST, nearbyint)
__CUREDUCE_UNARY(HOST, rint)
__CUREDUCE_UNARY(HOST, round)
__CUREDUCE_UNARY(HOST, sin)
__CUREDUCE_UNARY(HOST, sinh)
__CUREDUCE_UNARY(HOST, sqrt)
__CUREDUCE_UNARY(HOST, tan)
__CUREDUCE_UNARY(HOST, tanh)
__CUREDUCE_UNARY(HOST, tgamma)
__CUREDUCE_UNARY(HOST, trunc)
__CUREDUCE_UNARY(HOST, y0)
__CUREDUCE_UNARY(HOST, y1)
__CUREDUCE_UNARY(SERVER, cospi)
__CUREDUCE_UNARY(SERVER, cyl_bessel_i0)
__CUREDUCE_UNARY(SERVER, cyl_bessel_i1)
__CUREDUCE_UNARY(SERVER, erfcinv)
__CUREDUCE_UNARY(SERVER, erfcx)
__CUREDUCE_UNARY(SERVER, erfinv)
__CUREDUCE_UNARY(SERVER, normcdf)
__CUREDUCE_UNARY(SERVER, normcdfinv)
__CUREDUCE_UNARY(SERVER, rcbrt)
__CUREDUCE_UNARY(SERVER, rsqrt)
__CUREDUCE_UNARY(SERVER, sinpi)
__CUREDUCE_UNARY_TO(HOST, int, int, ilogb)
__CUREDUCE_UNARY_TO(SERVER, long, long, lrint)
__CUREDUCE_UNARY_TO(SERVER, long, long, lround)
__CUREDUCE_UNARY_TO(SERVER, long long, long long, llrint)
__CUREDUCE_UNARY_TO(SERVER, long long, long long, llround)

__CUREDUCE_BINARY(HOST, atan2)
__CUREDUCE_BINARY(HOST, copysign)
__CUREDUCE_BINARY(HOST, fdim)
__CUREDUCE_BINARY(HOST, fmod)
__CUREDUCE_BINARY(HOST, hypot)
__CUREDUCE_BINARY(HOST, nextafter)
__CUREDUCE_BINARY(HOST, pow)
__CUREDUCE_BINARY(HOST, remainder)
__CUREDUCE_BINARY(SERVER, fmax)
__CUREDUCE_BINARY(SERVER, fmin)

__CUREDUCE_MIXED(HOST, double, float, ldexp, __CUREDUCE_XN)
__CUREDUCE_MIXED(HOST, double, float, scalbn, __CUREDUCE_XN)
__CUREDUCE_MIXED(HOST, double, float, scalbln, __CUREDUCE_XL)
__CUREDUCE_MIXED(SERVER, double, float, frexp, __CUREDUCE_X_OUTN)
__CUREDUCE_MIXED(SERVER, double, float, modf, __CUREDUCE_X_OUT)
__CUREDUCE_MIXED(SERVER, void, void, sincos, __CUREDUCE_X_OUT2)
__CUREDUCE_MIXED(SERVER, void, void, sincospi, __CUREDUCE_X_OUT2)

__CUREDUCE_PAIR(HOST, double, float, fma, __CUREDUCE_XXX)
__CUREDUCE_PAIR(SERVER, double, float, remquo, __CUREDUCE_XX_OUTN)
__CUREDUCE_PAIR(SERVER, double, float, rhypot, __CUREDUCE_XX)
__CUREDUCE_PAIR(HOST, double, float, jn, __CUREDUCE_NX)
__CUREDUCE_PAIR(HOST, double, float, yn, __CUREDUCE_NX)
__CUREDUCE_PAIR(HOST, double, float, nan, __CUREDUCE_TEXT)
__CUREDUCE_PAIR(SERVER, double, float, norm, __CUREDUCE_ARRAY)
__CUREDUCE_PAIR(SERVER, double, float, rnorm, __CUREDUCE_ARRAY)
__CUREDUCE_PAIR(SERVER, double, float, norm3d, __CUREDUCE_XXX)
__CUREDUCE_PAIR(SERVER, double, float, rnorm3d, __CUREDUCE_XXX)
__CUREDUCE_PAIR(SERVER, double, float, norm4d, __CUREDUCE_XXXX)
__CUREDUCE_PAIR(SERVER, double, float, rnorm4d, __CUREDUCE_XXXX)

template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForFloat<float, Ty> fma(Ty x, Ty y, Ty z) {
  return fmaf(x, y, z);
}
template <class Ty>
__CUREDUCE_ANYWHERE __cureduce::ForFloat<float, Ty> remquo(Ty x, Ty y, int *quotient) {
  return remquof(x, y, quotient);
}
template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForFloat<float, Ty> jn(int order, Ty x) {
  return jnf(order, x);
}
template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForFloat<float, Ty> yn(int order, Ty x) {
  return ynf(order, x);
}
template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForReal<Ty, Ty> abs(Ty x) { return fabs(x); }

#define __CUREDUCE_CLASSIFY(name)                                                                  \
  template <class Ty> __CUREDUCE_ANYWHERE __cureduce::ForReal<bool, Ty> name(Ty x) {               \
    return __builtin_##name(x);                                                                    \
  }
__CUREDUCE_CLASSIFY(isfinite)
__CUREDUCE_CLASSIFY(isinf)
__CUREDUCE_CLASSIFY(isnan)
__CUREDUCE_CLASSIFY(signbit)

#define __CUREDUCE_REAL_EXTREMES(Result, A, B)                                                     \
  __CUREDUCE_ANYWHERE Result min(A a, B b) { return (Result)fmin((double)a, (double)b); }          \
  __CUREDUCE_ANYWHERE Result max(A a, B b) { return (Result)fmax((double)a, (double)b); }
__CUREDUCE_REAL_EXTREMES(float, float, float)
__CUREDUCE_REAL_EXTREMES(double, double, double)
__CUREDUCE_REAL_EXTREMES(double, float, double)
__CUREDUCE_REAL_EXTREMES(double, double, float)
