/* The two 16-bit float types and their pairs, which differ only in their names and in how many bits
 * the fraction has. In these macros H is the type and P its pair. All arithmetic is done in double
 * and rounded once. */
#pragma once

namespace __cureduce {
/* Rounding to odd: given a value rounded down and up, returns the odd one, which rounds to a
 * narrower type as the exact value would. */
__CUREDUCE_ANYWHERE double sticky(double down, double up) {
  return bits<u64>(down) & 1 ? down : up;
}

__CUREDUCE_ANYWHERE double sticky_fma(double a, double b, double c) {
  return sticky(__cureduce_compute('f', 8, __cureduce_rd, a, b, c),
                __cureduce_compute('f', 8, __cureduce_ru, a, b, c));
}

template <class Ty> __CUREDUCE_ANYWHERE double sticky_integer(Ty x) {
  return sticky(__cureduce_from_integer(8, __cureduce_rd, (Ty)-1 < 0, x),
                __cureduce_from_integer(8, __cureduce_ru, (Ty)-1 < 0, x));
}

/* NaN becomes what it would as a float, before a type narrower than int saturates. */
template <class Ty> __CUREDUCE_ANYWHERE Ty whole(int rounding, double x) {
  return (Ty)__cureduce_to_integer(sizeof(Ty), rounding, (Ty)-1 < 0, sizeof(float), x);
}

__CUREDUCE_ANYWHERE double unit_range(double x) { return x > 1 ? 1 : x > 0 ? x : 0; }
} // namespace __cureduce

#define __CUREDUCE_METHOD __host__ __device__ __CUREDUCE_UNCHECKED

#define __CUREDUCE_NARROW_INTEGER(H, Ty, fraction)                                                 \
  __CUREDUCE_METHOD H(Ty x)                                                                        \
      : __x(__cureduce_narrow(fraction, __cureduce_rn, __cureduce::sticky_integer(x))) {}          \
  __CUREDUCE_NARROW_TO(Ty)
#define __CUREDUCE_NARROW_TO(Ty)                                                                   \
  __host__ __device__ operator Ty() const {                                                        \
    return __cureduce::whole<Ty>(__cureduce_rz, (float)*this);                                     \
  }

#define __CUREDUCE_NARROW_TYPES(H, P, fraction)                                                    \
  struct __align__(2) H##_raw { unsigned short x; };                                               \
  struct __align__(4) P##_raw { unsigned short x, y; };                                            \
  struct __align__(2) H {                                                                          \
    unsigned short __x;                                                                            \
    H() = default;                                                                                 \
    __host__ __device__ constexpr H(const H##_raw &raw) : __x(raw.x) {}                            \
    __CUREDUCE_METHOD H(float x) : __x(__cureduce_narrow(fraction, __cureduce_rn, x)) {}           \
    __CUREDUCE_METHOD H(double x) : __x(__cureduce_narrow(fraction, __cureduce_rn, x)) {}          \
    __host__ __device__ operator H##_raw() const { return {__x}; }                                 \
    __host__ __device__ operator float() const { return __cureduce_widen(fraction, __x); }         \
    __host__ __device__ constexpr operator bool() const { return (__x & 0x7fff) != 0; }            \
    __CUREDUCE_NARROW_TO(char)                                                                     \
    __CUREDUCE_NARROW_TO(signed char)                                                              \
    __CUREDUCE_NARROW_TO(unsigned char)                                                            \
    __CUREDUCE_NARROW_INTEGER(H, short, fraction)                                                  \
    __CUREDUCE_NARROW_INTEGER(H, unsigned short, fraction)                                         \
    __CUREDUCE_NARROW_INTEGER(H, int, fraction)                                                    \
    __CUREDUCE_NARROW_INTEGER(H, unsigned, fraction)                                               \
    __CUREDUCE_NARROW_INTEGER(H, long, fraction)                                                   \
    __CUREDUCE_NARROW_INTEGER(H, unsigned long, fraction)                                          \
    __CUREDUCE_NARROW_INTEGER(H, long long, fraction)                                              \
    __CUREDUCE_NARROW_INTEGER(H, unsigned long long, fraction)                                     \
  };                                                                                               \
  struct __align__(4) P {                                                                          \
    H x, y;                                                                                        \
    P() = default;                                                                                 \
    __host__ __device__ constexpr P(const H &x, const H &y) : x(x), y(y) {}                        \
    __host__ __device__ P(const P##_raw &raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {}            \
    __host__ __device__ operator P##_raw() const { return {x.__x, y.__x}; }                        \
  };

#define __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, integer, Ty)                              \
  __CUREDUCE_ANYWHERE Ty __##name##2##integer##_##mode(H x) {                                      \
    return __cureduce::whole<Ty>(__cureduce_##mode, (float)x);                                     \
  }                                                                                                \
  __CUREDUCE_ANYWHERE H __##integer##2##name##_##mode(Ty x) {                                      \
    return H##_raw{__cureduce_narrow(fraction, __cureduce_##mode, __cureduce::sticky_integer(x))}; \
  }

#define __CUREDUCE_NARROW_ROUNDING(H, name, fraction, mode)                                        \
  __CUREDUCE_ANYWHERE H __float2##name##_##mode(float x) {                                         \
    return H##_raw{__cureduce_narrow(fraction, __cureduce_##mode, x)};                             \
  }                                                                                                \
  __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, short, short)                                   \
  __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, ushort, unsigned short)                         \
  __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, int, int)                                       \
  __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, uint, unsigned)                                 \
  __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, ll, long long)                                  \
  __CUREDUCE_NARROW_WHOLE(H, name, fraction, mode, ull, unsigned long long)

#define __CUREDUCE_NARROW_CONVERSIONS(H, P, name)                                                  \
  __CUREDUCE_ANYWHERE H __float2##name(float x) { return x; }                                      \
  __CUREDUCE_ANYWHERE H __double2##name(double x) { return x; }                                    \
  __CUREDUCE_ANYWHERE float __##name##2float(H x) { return x; }                                    \
  __CUREDUCE_ANYWHERE signed char __##name##2char_rz(H x) { return x; }                            \
  __CUREDUCE_ANYWHERE unsigned char __##name##2uchar_rz(H x) { return x; }                         \
  __CUREDUCE_ANYWHERE short __##name##_as_short(H x) { return x.__x; }                             \
  __CUREDUCE_ANYWHERE unsigned short __##name##_as_ushort(H x) { return x.__x; }                   \
  __CUREDUCE_ANYWHERE H __ushort_as_##name(unsigned short x) { return H##_raw{x}; }                \
  __CUREDUCE_ANYWHERE H __short_as_##name(short x) { return __ushort_as_##name(x); }               \
  __CUREDUCE_ANYWHERE P make_##name##2(H x, H y) { return {x, y}; }                                \
  __CUREDUCE_ANYWHERE P __halves2##name##2(H x, H y) { return {x, y}; }                            \
  __CUREDUCE_ANYWHERE P __##name##2##name##2(H x) { return {x, x}; }                               \
  __CUREDUCE_ANYWHERE P __floats2##name##2_rn(float x, float y) { return {x, y}; }                 \
  __CUREDUCE_ANYWHERE P __float2##name##2_rn(float x) { return {x, x}; }                           \
  __CUREDUCE_ANYWHERE P __float22##name##2_rn(float2 a) { return {a.x, a.y}; }                     \
  __CUREDUCE_ANYWHERE float2 __##name##22float2(P a) { return {a.x, a.y}; }                        \
  __CUREDUCE_ANYWHERE P __lowhigh2highlow(P a) { return {a.y, a.x}; }                              \
  __CUREDUCE_NARROW_PART(H, P, name, low, x)                                                       \
  __CUREDUCE_NARROW_PART(H, P, name, high, y)

#define __CUREDUCE_NARROW_PART(H, P, name, part, member)                                           \
  __CUREDUCE_ANYWHERE float __##part##2float(P a) { return a.member; }                             \
  __CUREDUCE_ANYWHERE H __##part##2##name(P a) { return a.member; }                                \
  __CUREDUCE_ANYWHERE P __##part##2##name##2(P a) { return {a.member, a.member}; }                 \
  __CUREDUCE_ANYWHERE P __##part##s2##name##2(P a, P b) { return {a.member, b.member}; }

/* Functions of one, two and three values, by a formula in the doubles a, b and c. */
#define __CUREDUCE_NARROW_1(H, P, one, two, formula)                                               \
  __CUREDUCE_ANYWHERE H one(H x) {                                                                 \
    double a = (float)x;                                                                           \
    return formula;                                                                                \
  }                                                                                                \
  __CUREDUCE_ANYWHERE P two(P a) { return {one(a.x), one(a.y)}; }
#define __CUREDUCE_NARROW_2(H, P, one, two, formula)                                               \
  __CUREDUCE_ANYWHERE H one(H x, H y) {                                                            \
    double a = (float)x, b = (float)y;                                                             \
    return formula;                                                                                \
  }                                                                                                \
  __CUREDUCE_ANYWHERE P two(P a, P b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __CUREDUCE_NARROW_FMA(H, P, suffix, formula)                                               \
  __CUREDUCE_ANYWHERE H __hfma##suffix(H x, H y, H z) {                                            \
    double a = __cureduce::sticky_fma((float)x, (float)y, (float)z);                               \
    return formula;                                                                                \
  }                                                                                                \
  __CUREDUCE_ANYWHERE P __hfma2##suffix(P a, P b, P c) {                                           \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                         \
  }

#define __CUREDUCE_NARROW_BASIC(H, P, name, formula)                                               \
  __CUREDUCE_NARROW_2(H, P, name, name##2, formula)                                                \
  __CUREDUCE_NARROW_2(H, P, name##_rn, name##2_rn, formula)                                        \
  __CUREDUCE_NARROW_2(H, P, name##_sat, name##2_sat, __cureduce::unit_range(formula))
#define __CUREDUCE_NARROW_EXTREME(H, P, name)                                                      \
  __CUREDUCE_NARROW_2(H, P, __h##name, __h##name##2, f##name(a, b))                                \
  __CUREDUCE_NARROW_2(H, P, __h##name##_nan, __h##name##2_nan,                                     \
                      a != a || b != b ? a + b : f##name(a, b))
#define __CUREDUCE_NARROW_MATH(H, P, name) __CUREDUCE_NARROW_1(H, P, h##name, h2##name, name(a))

#define __CUREDUCE_NARROW_TEST(H, P, name, formula)                                                \
  __CUREDUCE_ANYWHERE bool __h##name(H x, H y) {                                                   \
    float a = x, b = y;                                                                            \
    return formula;                                                                                \
  }                                                                                                \
  __CUREDUCE_ANYWHERE P __h##name##2(P a, P b) {                                                   \
    return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)};                               \
  }                                                                                                \
  __CUREDUCE_ANYWHERE unsigned __h##name##2_mask(P a, P b) {                                       \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;                      \
  }                                                                                                \
  __CUREDUCE_ANYWHERE bool __hb##name##2(P a, P b) { return __h##name##2_mask(a, b) == ~0u; }
#define __CUREDUCE_NARROW_TESTS(H, P, name, test)                                                  \
  __CUREDUCE_NARROW_TEST(H, P, name, a == a && b == b && a test b)                                 \
  __CUREDUCE_NARROW_TEST(H, P, name##u, a != a || b != b || a test b)

#define __CUREDUCE_NARROW(H, P, name, fraction)                                                    \
  __CUREDUCE_NARROW_TYPES(H, P, fraction)                                                          \
  __CUREDUCE_NARROW_ROUNDING(H, name, fraction, rn)                                                \
  __CUREDUCE_NARROW_ROUNDING(H, name, fraction, rz)                                                \
  __CUREDUCE_NARROW_ROUNDING(H, name, fraction, ru)                                                \
  __CUREDUCE_NARROW_ROUNDING(H, name, fraction, rd)                                                \
  __CUREDUCE_NARROW_CONVERSIONS(H, P, name)                                                        \
  __CUREDUCE_NARROW_BASIC(H, P, __hadd, a + b)                                                     \
  __CUREDUCE_NARROW_BASIC(H, P, __hsub, a - b)                                                     \
  __CUREDUCE_NARROW_BASIC(H, P, __hmul, (a * b))                                                   \
  __CUREDUCE_NARROW_2(H, P, __hdiv, __h2div, a / b)                                                \
  __CUREDUCE_NARROW_EXTREME(H, P, min)                                                             \
  __CUREDUCE_NARROW_EXTREME(H, P, max)                                                             \
  __CUREDUCE_NARROW_FMA(H, P, , a)                                                                 \
  __CUREDUCE_NARROW_FMA(H, P, _sat, __cureduce::unit_range(a))                                     \
  __CUREDUCE_NARROW_FMA(H, P, _relu, a <= 0 ? 0 : a)                                               \
  __CUREDUCE_NARROW_1(H, P, __hneg, __hneg2, -a)                                                   \
  __CUREDUCE_NARROW_1(H, P, __habs, __habs2, fabs(a))                                              \
  __CUREDUCE_NARROW_1(H, P, hrcp, h2rcp, 1 / a)                                                    \
  __CUREDUCE_NARROW_1(H, P, htanh_approx, h2tanh_approx, tanh(a))                                  \
  __CUREDUCE_NARROW_MATH(H, P, ceil)                                                               \
  __CUREDUCE_NARROW_MATH(H, P, cos)                                                                \
  __CUREDUCE_NARROW_MATH(H, P, exp)                                                                \
  __CUREDUCE_NARROW_MATH(H, P, exp10)                                                              \
  __CUREDUCE_NARROW_MATH(H, P, exp2)                                                               \
  __CUREDUCE_NARROW_MATH(H, P, floor)                                                              \
  __CUREDUCE_NARROW_MATH(H, P, log)                                                                \
  __CUREDUCE_NARROW_MATH(H, P, log10)                                                              \
  __CUREDUCE_NARROW_MATH(H, P, log2)                                                               \
  __CUREDUCE_NARROW_MATH(H, P, rint)                                                               \
  __CUREDUCE_NARROW_MATH(H, P, rsqrt)                                                              \
  __CUREDUCE_NARROW_MATH(H, P, sin)                                                                \
  __CUREDUCE_NARROW_MATH(H, P, sqrt)                                                               \
  __CUREDUCE_NARROW_MATH(H, P, tanh)                                                               \
  __CUREDUCE_NARROW_MATH(H, P, trunc)                                                              \
  __CUREDUCE_NARROW_TESTS(H, P, eq, ==)                                                            \
  __CUREDUCE_NARROW_TESTS(H, P, ne, !=)                                                            \
  __CUREDUCE_NARROW_TESTS(H, P, lt, <)                                                             \
  __CUREDUCE_NARROW_TESTS(H, P, le, <=)                                                            \
  __CUREDUCE_NARROW_TESTS(H, P, gt, >)                                                             \
  __CUREDUCE_NARROW_TESTS(H, P, ge, >=)                                                            \
  __CUREDUCE_ANYWHERE bool __hisnan(H x) { return __hneu(x, x); }                                  \
  __CUREDUCE_ANYWHERE P __hisnan2(P a) { return __hneu2(a, a); }                                   \
  __CUREDUCE_ANYWHERE int __hisinf(H x) { return __builtin_isinf_sign((float)x); }                 \
  __CUREDUCE_ANYWHERE P __hcmadd(P a, P b, P c) {                                                  \
    return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),                                       \
            __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};                                              \
  }                                                                                                \
  __CUREDUCE_SHUFFLES(H)                                                                           \
  __CUREDUCE_SHUFFLES(P)                                                                           \
  __CUREDUCE_ATOMIC_IN(, H, atomicAdd, __hadd(old, value), H value)                                \
  __CUREDUCE_ATOMIC_IN(, P, atomicAdd, __hadd2(old, value), P value)

#define __CUREDUCE_NARROW_OPERATOR(Ty, symbol, function)                                           \
  __CUREDUCE_ACCESS __host__ Ty operator symbol(const Ty &a, const Ty &b) {                        \
    return function(a, b);                                                                         \
  }                                                                                                \
  __CUREDUCE_ACCESS __host__ Ty &operator symbol##=(Ty &a, const Ty &b) {                          \
    return a = function(a, b);                                                                     \
  }
#define __CUREDUCE_NARROW_COMPARISON(Ty, symbol, function)                                         \
  __CUREDUCE_ACCESS __host__ bool operator symbol(const Ty &a, const Ty &b) {                      \
    return function(a, b);                                                                         \
  }
#define __CUREDUCE_NARROW_STEP(Ty, symbol, function, one)                                          \
  __CUREDUCE_ACCESS __host__ Ty &operator symbol(Ty &a) { return a = function(a, one); }           \
  __CUREDUCE_ACCESS __host__ Ty operator symbol(Ty &a, int) {                                      \
    Ty old = a;                                                                                    \
    return symbol a, old;                                                                          \
  }

/* `all` begins the names of the comparisons, and `two` ends those of the functions. */
#define __CUREDUCE_NARROW_OPERATORS_OF(Ty, all, two, one)                                          \
  __CUREDUCE_NARROW_OPERATOR(Ty, +, __hadd##two)                                                   \
  __CUREDUCE_NARROW_OPERATOR(Ty, -, __hsub##two)                                                   \
  __CUREDUCE_NARROW_OPERATOR(Ty, *, __hmul##two)                                                   \
  __CUREDUCE_NARROW_OPERATOR(Ty, /, __h##two##div)                                                 \
  __CUREDUCE_NARROW_STEP(Ty, ++, __hadd##two, one)                                                 \
  __CUREDUCE_NARROW_STEP(Ty, --, __hsub##two, one)                                                 \
  __CUREDUCE_NARROW_COMPARISON(Ty, ==, all##eq##two)                                               \
  __CUREDUCE_NARROW_COMPARISON(Ty, !=, all##neu##two)                                              \
  __CUREDUCE_NARROW_COMPARISON(Ty, <, all##lt##two)                                                \
  __CUREDUCE_NARROW_COMPARISON(Ty, <=, all##le##two)                                               \
  __CUREDUCE_NARROW_COMPARISON(Ty, >, all##gt##two)                                                \
  __CUREDUCE_NARROW_COMPARISON(Ty, >=, all##ge##two)                                               \
  __CUREDUCE_ACCESS __host__ Ty operator+(const Ty &a) { return a; }                               \
  __CUREDUCE_ACCESS __host__ Ty operator-(const Ty &a) { return __hneg##two(a); }

#define __CUREDUCE_NARROW_OPERATORS(H, P)                                                          \
  __CUREDUCE_NARROW_OPERATORS_OF(H, __h, , H(1))                                                   \
  __CUREDUCE_NARROW_OPERATORS_OF(P, __hb, 2, P(1, 1))
