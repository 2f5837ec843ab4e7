// Gives NVRTC's math functions the overloads that nvcc's have. NVRTC reads this before a source
// that names one of them; oracle/sides/gpu/compiler.c lists the names.
//
// With nvcc, as in standard C++, an integer argument counts as a double, and so does a float among
// arguments that are not all floats. NVRTC on its own finds most such calls ambiguous, and makes
// the others in float.
#pragma once

namespace __cureduce {
template <bool, class __Result> struct __When {};
template <class __Result> struct __When<true, __Result> {
  typedef __Result __Type;
};

// __Result, if all types are numbers, and they are neither all float nor all double.
template <class __Ty> struct __Kind {
  enum { __bit = __is_enum(__Ty) || __is_class(__Ty) || __is_union(__Ty) ? 8 : 4 };
};
template <class __Ty> struct __Kind<__Ty *> {
  enum { __bit = 8 };
};
template <> struct __Kind<float> {
  enum { __bit = 1 };
};
template <> struct __Kind<double> {
  enum { __bit = 2 };
};
template <class __Result, class __A, class __B = __A, class __C = __A,
          int __bits = __Kind<__A>::__bit | __Kind<__B>::__bit | __Kind<__C>::__bit>
using __Mixed = typename __When<(__bits > 2 && __bits < 8), __Result>::__Type;
} // namespace __cureduce

#define __CUREDUCE_UNARY(__Result, name)                                                           \
  template <class __A> __device__ __cureduce::__Mixed<__Result, __A> name(__A __x) {               \
    return name((double)__x);                                                                      \
  }
#define __CUREDUCE_BINARY(name)                                                                    \
  template <class __A, class __B>                                                                  \
  __device__ __cureduce::__Mixed<double, __A, __B> name(__A __x, __B __y) {                        \
    return name((double)__x, (double)__y);                                                         \
  }
#define __CUREDUCE_WITH(name, __Second)                                                            \
  template <class __A> __device__ __cureduce::__Mixed<double, __A> name(__A __x, __Second __y) {   \
    return name((double)__x, __y);                                                                 \
  }
#define __CUREDUCE_REAL(name) __CUREDUCE_UNARY(double, name)

// clang-format off
__CUREDUCE_REAL(acos) __CUREDUCE_REAL(acosh) __CUREDUCE_REAL(asin) __CUREDUCE_REAL(asinh)
__CUREDUCE_REAL(atan) __CUREDUCE_REAL(atanh) __CUREDUCE_REAL(cbrt) __CUREDUCE_REAL(ceil)
__CUREDUCE_REAL(cos) __CUREDUCE_REAL(cosh) __CUREDUCE_REAL(erf) __CUREDUCE_REAL(erfc)
__CUREDUCE_REAL(exp) __CUREDUCE_REAL(exp2) __CUREDUCE_REAL(expm1) __CUREDUCE_REAL(fabs)
__CUREDUCE_REAL(floor) __CUREDUCE_REAL(lgamma) __CUREDUCE_REAL(log) __CUREDUCE_REAL(log10)
__CUREDUCE_REAL(log1p) __CUREDUCE_REAL(log2) __CUREDUCE_REAL(logb) __CUREDUCE_REAL(nearbyint)
__CUREDUCE_REAL(rint) __CUREDUCE_REAL(round) __CUREDUCE_REAL(sin) __CUREDUCE_REAL(sinh)
__CUREDUCE_REAL(sqrt) __CUREDUCE_REAL(tan) __CUREDUCE_REAL(tanh) __CUREDUCE_REAL(tgamma)
__CUREDUCE_REAL(trunc)
__CUREDUCE_UNARY(int, ilogb) __CUREDUCE_UNARY(long, lrint) __CUREDUCE_UNARY(long, lround)
__CUREDUCE_UNARY(long long, llrint) __CUREDUCE_UNARY(long long, llround)
__CUREDUCE_BINARY(atan2) __CUREDUCE_BINARY(copysign) __CUREDUCE_BINARY(fdim) __CUREDUCE_BINARY(fmax)
__CUREDUCE_BINARY(fmin) __CUREDUCE_BINARY(fmod) __CUREDUCE_BINARY(hypot)
__CUREDUCE_BINARY(nextafter) __CUREDUCE_BINARY(remainder)
__CUREDUCE_WITH(frexp, int *) __CUREDUCE_WITH(ldexp, int) __CUREDUCE_WITH(scalbn, int)
__CUREDUCE_WITH(scalbln, long);
// clang-format on

template <class __A, class __B>
__device__ __cureduce::__Mixed<double, __A, __B> remquo(__A __x, __B __y, int *__quotient) {
  return remquo((double)__x, (double)__y, __quotient);
}
template <class __A, class __B, class __C>
__device__ __cureduce::__Mixed<double, __A, __B, __C> fma(__A __x, __B __y, __C __z) {
  return fma((double)__x, (double)__y, (double)__z);
}

// No template wins over NVRTC's own pow(float, int), or over its isnan() that returns an int. So
// those names are given to other functions.
#define __CUREDUCE_CLASSIFY(name)                                                                  \
  __device__ inline bool __cureduce_##name(float __x) { return name(__x); }                        \
  __device__ inline bool __cureduce_##name(double __x) { return name(__x); }                       \
  __CUREDUCE_UNARY(bool, __cureduce_##name)
__CUREDUCE_CLASSIFY(isfinite)
__CUREDUCE_CLASSIFY(isinf)
__CUREDUCE_CLASSIFY(isnan)
__CUREDUCE_CLASSIFY(signbit)
__device__ inline float __cureduce_pow(float __x, float __y) { return pow(__x, __y); }
__device__ inline double __cureduce_pow(double __x, double __y) { return pow(__x, __y); }
__CUREDUCE_BINARY(__cureduce_pow)

#define isfinite __cureduce_isfinite
#define isinf __cureduce_isinf
#define isnan __cureduce_isnan
#define signbit __cureduce_signbit
#ifndef pow
#define pow __cureduce_pow
#endif

#undef __CUREDUCE_UNARY
#undef __CUREDUCE_BINARY
#undef __CUREDUCE_WITH
#undef __CUREDUCE_REAL
#undef __CUREDUCE_CLASSIFY
