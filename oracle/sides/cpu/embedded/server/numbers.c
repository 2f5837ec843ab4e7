/* Arithmetic that the host's libm lacks, or computes differently from the device. */
#include "server.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static void set_rounding(int rounding) {
  static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  fesetround(modes[rounding]);
}

/* Operands and result are volatile, which keeps the operation between the changes of mode. */
#define RETURN_ROUNDED(T, expression)                                                              \
  do {                                                                                             \
    if (rounding) set_rounding(rounding);                                                          \
    volatile T result = (expression);                                                              \
    if (rounding) set_rounding(__cureduce_rn);                                                     \
    return result;                                                                                 \
  } while (0)

#define RETURN_COMPUTED(T, suffix)                                                                 \
  do {                                                                                             \
    volatile T x = a, y = b, z = c;                                                                \
    RETURN_ROUNDED(T, operation == '+'   ? x + y                                                   \
                      : operation == '*' ? x * y                                                   \
                      : operation == '/' ? x / y                                                   \
                      : operation == 'r' ? sqrt##suffix(x)                                         \
                                         : fma##suffix(x, y, z));                                  \
  } while (0)

double __cureduce_compute(int operation, int size, int rounding, double a, double b, double c) {
  if (size == sizeof(float)) RETURN_COMPUTED(float, f);
  RETURN_COMPUTED(double, );
}

/* A long double holds every double and every 64-bit integer. */
static double round_to(int size, int rounding, volatile long double value) {
  if (size == sizeof(float)) RETURN_ROUNDED(float, value);
  RETURN_ROUNDED(double, value);
}

double __cureduce_round(int size, int rounding, double value) {
  return round_to(size, rounding, value);
}

double __cureduce_from_integer(int size, int rounding, int is_signed, unsigned long long value) {
  return round_to(size, rounding, is_signed ? (long double)(long long)value : (long double)value);
}

static double whole(int rounding, double value) {
  static double (*const functions[])(double) = {rint, trunc, ceil, floor};
  return functions[rounding](value);
}

unsigned long long __cureduce_to_integer(int size, int rounding, int is_signed, int from_size,
                                         double value) {
  unsigned long long sign = 1ull << (8 * size - 1), highest = is_signed ? sign - 1 : 2 * sign - 1;
  if (isnan(value)) return size == 8 || from_size == 8 ? sign : 0;
  value = whole(rounding, value);
  if (value >= (double)highest) return highest;
  if (value >= 0) return value;
  return !is_signed ? 0 : value <= -(double)sign ? -sign : (unsigned long long)(long long)value;
}

static int exponent_bias(int fraction) { return (1 << (14 - fraction)) - 1; }
static int infinity_bits(int fraction) { return 0x7fff >> fraction << fraction; }

unsigned short __cureduce_narrow(int fraction, int rounding, double value) {
  if (isnan(value)) return 0x7fff;
  int sign = signbit(value) ? 0x8000 : 0, infinity = infinity_bits(fraction);
  if (isinf(value)) return sign | infinity;
  int lowest = 1 - exponent_bias(fraction), exponent = ilogb(value);
  if (exponent < lowest) exponent = lowest;
  /* The leading 1 of the units adds to the exponent's field, and so does a carry. */
  int units = fabs(whole(rounding, ldexp(value, fraction - exponent)));
  int bits = ((exponent - lowest) << fraction) + units;
  if (bits < infinity) return sign | bits;
  bool outward = rounding == __cureduce_rn || rounding == (sign ? __cureduce_rd : __cureduce_ru);
  return sign | (outward ? infinity : infinity - 1);
}

float __cureduce_widen(int fraction, unsigned short bits) {
  int rest = bits & 0x7fff, field = rest >> fraction, steps = field ? field - 1 : 0;
  float value =
      rest > infinity_bits(fraction) ? NAN
      : rest == infinity_bits(fraction)
          ? INFINITY
          : ldexpf(rest - (steps << fraction), steps + 1 - exponent_bias(fraction) - fraction);
  return bits >> 15 ? -value : value;
}

/* Defines CUDA's double and float function by a formula in long double. */
#define DEFINE(name, parameters, formula)                                                          \
  double __cureduce_##name(parameters(double)) { return formula; }                                 \
  float __cureduce_##name##f(parameters(float)) { return formula; }
#define X(T) T x
#define XY(T) T x, T y
#define XYZ(T) T x, T y, T z
#define XYZW(T) T x, T y, T z, T w

/* Of two zeros the negative one is less. */
DEFINE(fmin, XY, isnan(x) || y < x || (y == x && signbit(y)) ? y : x)
DEFINE(fmax, XY, isnan(x) || y > x || (y == x && !signbit(y)) ? y : x)

#define DEFINE_TO_LONG(name, whole)                                                                \
  long __cureduce_l##name(double x) { return __cureduce_to_integer(8, 0, true, 8, whole); }        \
  long __cureduce_l##name##f(float x) { return __cureduce_l##name(x); }                            \
  ALIAS(__cureduce_ll##name, __cureduce_l##name);                                                  \
  ALIAS(__cureduce_ll##name##f, __cureduce_l##name##f);
DEFINE_TO_LONG(rint, x)
DEFINE_TO_LONG(round, round(x))

int __cureduce_signbit(double x) { return signbit(x) != 0; }
int __cureduce_signbitf(float x) { return signbit(x) != 0; }
int __cureduce_isinf(double x) { return isinf(x) != 0; }
int __cureduce_isinff(float x) { return isinf(x) != 0; }
float __cureduce_fast_powf(float x, float y) { return exp2(y * log2(x)); }

static long double sine_pi(long double x) {
  if (x == rintl(x)) return 0 * x;
  x = remainderl(x, 2);
  return sinl(M_PIl * (fabsl(x) > 0.5 ? copysignl(1, x) - x : x));
}

static long double cosine_pi(long double x) { return sine_pi(0.5 - fabsl(remainderl(x, 2))); }

/* The argument between 0 and 32 at which a rising function has `value`, found by bisecting a
 * double's bits. */
static double solve(long double (*function)(long double), long double value) {
  union {
    double real;
    uint64_t bits;
  } low = {0}, high = {32}, middle;
  while (low.bits < high.bits) {
    middle.bits = (low.bits + high.bits) / 2;
    if (function(middle.real) < value)
      low.bits = middle.bits + 1;
    else
      high = middle;
  }
  return low.real;
}

static long double minus_erfc(long double x) { return -erfcl(x); }

/* The x that has the given erf(x) and erfc(x). Solves for whichever of the two is more precise. */
static long double inverse_erf(long double erf, long double erfc) {
  if (erf < 0) return -inverse_erf(-erf, 2 - erfc);
  if (!(erfc > 0)) return erfc == 0 ? INFINITY : NAN;
  return erf < 0.5 ? solve(erfl, erf) : solve(minus_erfc, -erfc);
}

static long double scaled_erfc(long double x) {
  if (x < 100) return expl(x * x) * erfcl(x);
  long double t = 1 / (2 * x * x);
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t)))) / (x * sqrtl(M_PIl));
}

static long double bessel_i(int order, long double x) {
  long double term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 1000 && fabsl(term) > 1e-20L * fabsl(sum); k++)
    sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

DEFINE(sinpi, X, sine_pi(x))
DEFINE(cospi, X, cosine_pi(x))
DEFINE(rsqrt, X, 1 / sqrtl(x))
DEFINE(rcbrt, X, 1 / cbrtl(x))
DEFINE(erfinv, X, copysignl(inverse_erf(x, 1.0L - x), x))
DEFINE(erfcinv, X, inverse_erf(1.0L - x, x))
DEFINE(erfcx, X, scaled_erfc(x))
DEFINE(normcdf, X, erfcl(-x / M_SQRT2l) / 2)
DEFINE(normcdfinv, X, -M_SQRT2l *inverse_erf(1 - 2.0L * x, 2.0L * x))
DEFINE(cyl_bessel_i0, X, bessel_i(0, x))
DEFINE(cyl_bessel_i1, X, bessel_i(1, x))
DEFINE(rhypot, XY, 1 / hypotl(x, y))
DEFINE(norm3d, XYZ, hypotl(hypotl(x, y), z))
DEFINE(rnorm3d, XYZ, 1 / hypotl(hypotl(x, y), z))
DEFINE(norm4d, XYZW, hypotl(hypotl(x, y), hypotl(z, w)))
DEFINE(rnorm4d, XYZW, 1 / hypotl(hypotl(x, y), hypotl(z, w)))

/* The functions that follow pointers check them, as the kernel's own code would. */
#define CHECKED(pointer) (__asan_storeN_noabort((uintptr_t)(pointer), sizeof *(pointer)), pointer)
#define DEFINE_WITH_POINTERS(T, f)                                                                 \
  T __cureduce_frexp##f(T x, int *exponent) { return frexp##f(x, CHECKED(exponent)); }             \
  T __cureduce_modf##f(T x, T *integer) { return modf##f(x, CHECKED(integer)); }                   \
  T __cureduce_remquo##f(T x, T y, int *quotient) { return remquo##f(x, y, CHECKED(quotient)); }   \
  void __cureduce_sincos##f(T x, T *sine, T *cosine) {                                             \
    sincos##f(x, CHECKED(sine), CHECKED(cosine));                                                  \
  }                                                                                                \
  void __cureduce_sincospi##f(T x, T *sine, T *cosine) {                                           \
    *CHECKED(sine) = sine_pi(x);                                                                   \
    *CHECKED(cosine) = cosine_pi(x);                                                               \
  }                                                                                                \
  static long double length##f(int count, const T *x) {                                            \
    if (count > 0) __asan_loadN_noabort((uintptr_t)x, count * sizeof *x);                          \
    long double length = 0;                                                                        \
    for (int i = 0; i < count; i++) length = hypotl(length, x[i]);                                 \
    return length;                                                                                 \
  }                                                                                                \
  T __cureduce_norm##f(int count, const T *x) { return length##f(count, x); }                      \
  T __cureduce_rnorm##f(int count, const T *x) { return 1 / length##f(count, x); }
DEFINE_WITH_POINTERS(double, )
DEFINE_WITH_POINTERS(float, f)
