/* The intrinsics that treat a word as two or four lanes, dot products, and the DPX family. */
#pragma once

#include "vector.h"

namespace __cureduce {
/* The lane of `width` bits at bit `at`, extended by its sign or by zeros. */
__CUREDUCE_ANYWHERE i64 lane(unsigned word, int at, int width, bool is_signed) {
  u64 top = (u64)word >> at << (64 - width);
  return is_signed ? (i64)top >> (64 - width) : (i64)(top >> (64 - width));
}

__CUREDUCE_ANYWHERE i64 saturate(i64 x, int width, bool is_signed) {
  i64 values = (i64)1 << width;
  return is_signed ? clamp(x, -values / 2, values / 2 - 1) : clamp(x, 0, values - 1);
}

__CUREDUCE_ANYWHERE i64 magnitude(i64 x) { return x < 0 ? -x : x; }
__CUREDUCE_ANYWHERE i64 least(i64 a, i64 b) { return a < b ? a : b; }
__CUREDUCE_ANYWHERE i64 most(i64 a, i64 b) { return a > b ? a : b; }

/* Adds the products of the lanes of `a` with as many bytes of `b`. */
__CUREDUCE_VALUE unsigned dot(unsigned a, int width, unsigned b, bool is_signed, unsigned sum) {
  for (int i = 0; i < 32 / width; i++)
    sum += lane(a, i * width, width, is_signed) * lane(b, i * 8, 8, is_signed);
  return sum;
}
} // namespace __cureduce

/* The body of a function of the words x, y and z. `formula` computes one lane from their lanes a, b
 * and c; `place` is where in the result that is added. */
#define __CUREDUCE_LANES(lane_width, lane_signed, place, formula)                                  \
  {                                                                                                \
    using namespace __cureduce;                                                                    \
    const int width = lane_width;                                                                  \
    const bool is_signed = lane_signed;                                                            \
    unsigned result = 0;                                                                           \
    for (int at = 0; at < 32; at += width) {                                                       \
      __attribute__((unused)) __cureduce::i64 a = lane(x, at, width, is_signed),                   \
                                              b = lane(y, at, width, is_signed),                   \
                                              c = lane(z, at, width, is_signed);                   \
      result += lane(formula, 0, width, false) << (place);                                         \
    }                                                                                              \
    return result;                                                                                 \
  }

#define __CUREDUCE_SIMD_UNARY(name, formula)                                                       \
  __CUREDUCE_VALUE unsigned name##2(unsigned x) {                                                  \
    const unsigned y = 0, z = 0;                                                                   \
    __CUREDUCE_LANES(16, true, at, formula)                                                        \
  }                                                                                                \
  __CUREDUCE_VALUE unsigned name##4(unsigned x) {                                                  \
    const unsigned y = 0, z = 0;                                                                   \
    __CUREDUCE_LANES(8, true, at, formula)                                                         \
  }
__CUREDUCE_SIMD_UNARY(__vabs, magnitude(a))
__CUREDUCE_SIMD_UNARY(__vabsss, saturate(magnitude(a), width, true))
__CUREDUCE_SIMD_UNARY(__vneg, -a)
__CUREDUCE_SIMD_UNARY(__vnegss, saturate(-a, width, true))

#define __CUREDUCE_SIMD_WIDTH(name, ...)                                                           \
  __CUREDUCE_VALUE unsigned name(unsigned x, unsigned y) {                                         \
    const unsigned z = 0;                                                                          \
    __CUREDUCE_LANES(__VA_ARGS__)                                                                  \
  }
#define __CUREDUCE_SIMD(name, ...)                                                                 \
  __CUREDUCE_SIMD_WIDTH(name##2, 16, __VA_ARGS__) __CUREDUCE_SIMD_WIDTH(name##4, 8, __VA_ARGS__)
#define __CUREDUCE_SIMD_SIGNS(name, suffix, ...)                                                   \
  __CUREDUCE_SIMD(name##s##suffix, true, __VA_ARGS__)                                              \
  __CUREDUCE_SIMD(name##u##suffix, false, __VA_ARGS__)
#define __CUREDUCE_SIMD_ORDER(name, test)                                                          \
  __CUREDUCE_SIMD_SIGNS(__vcmp##name, , at, -(test))                                               \
  __CUREDUCE_SIMD_SIGNS(__vset##name, , at, test)

__CUREDUCE_SIMD(__vadd, false, at, a + b)
__CUREDUCE_SIMD(__vsub, false, at, a - b)
__CUREDUCE_SIMD(__vhaddu, false, at, (a + b) / 2)
__CUREDUCE_SIMD(__vcmpeq, false, at, -(a == b))
__CUREDUCE_SIMD(__vcmpne, false, at, -(a != b))
__CUREDUCE_SIMD(__vseteq, false, at, a == b)
__CUREDUCE_SIMD(__vsetne, false, at, a != b)
__CUREDUCE_SIMD_SIGNS(__vadd, s, at, saturate(a + b, width, is_signed))
__CUREDUCE_SIMD_SIGNS(__vsub, s, at, saturate(a - b, width, is_signed))
__CUREDUCE_SIMD_SIGNS(__vavg, , at, (a + b + (a + b >= 0)) >> 1)
__CUREDUCE_SIMD_SIGNS(__vabsdiff, , at, magnitude(a - b))
__CUREDUCE_SIMD_SIGNS(__vsad, , 0, magnitude(a - b))
__CUREDUCE_SIMD_SIGNS(__vmin, , at, least(a, b))
__CUREDUCE_SIMD_SIGNS(__vmax, , at, most(a, b))
__CUREDUCE_SIMD_ORDER(lt, a < b)
__CUREDUCE_SIMD_ORDER(le, a <= b)
__CUREDUCE_SIMD_ORDER(gt, a > b)
__CUREDUCE_SIMD_ORDER(ge, a >= b)

#define __CUREDUCE_DOT(name, Ty, A, B, width, shift)                                               \
  __CUREDUCE_VALUE Ty name(Ty a, Ty b, Ty sum) {                                                   \
    return __cureduce::dot(a, width, b >> shift, (Ty)-1 < 0, sum);                                 \
  }                                                                                                \
  __CUREDUCE_VALUE Ty name(A a, B b, Ty sum) {                                                     \
    return name(__cureduce::bits<Ty>(a), __cureduce::bits<Ty>(b), sum);                            \
  }
__CUREDUCE_DOT(__dp4a, int, char4, char4, 8, 0)
__CUREDUCE_DOT(__dp4a, unsigned, uchar4, uchar4, 8, 0)
__CUREDUCE_DOT(__dp2a_lo, int, short2, char4, 16, 0)
__CUREDUCE_DOT(__dp2a_lo, unsigned, ushort2, uchar4, 16, 0)
__CUREDUCE_DOT(__dp2a_hi, int, short2, char4, 16, 16)
__CUREDUCE_DOT(__dp2a_hi, unsigned, ushort2, uchar4, 16, 16)

#define __CUREDUCE_DPX(Ty, name, width, is_signed, formula)                                        \
  __CUREDUCE_ANYWHERE Ty name(Ty x, Ty y, Ty z) __CUREDUCE_LANES(width, is_signed, at, formula)
#define __CUREDUCE_DPX_SUM lane(a + b, 0, width, is_signed)
#define __CUREDUCE_DPX_TYPE(name, pick, Ty, type, width, is_signed)                                \
  __CUREDUCE_DPX(Ty, __vi##name##3_##type, width, is_signed, pick(pick(a, b), c))                  \
  __CUREDUCE_DPX(Ty, __viadd##name##_##type, width, is_signed, pick(__CUREDUCE_DPX_SUM, c))
#define __CUREDUCE_DPX_RELU(name, pick, Ty, type, width)                                           \
  __CUREDUCE_DPX(Ty, __vi##name##3_##type##_relu, width, true, most(pick(pick(a, b), c), 0))       \
  __CUREDUCE_DPX(Ty, __viadd##name##_##type##_relu, width, true,                                   \
                 most(pick(__CUREDUCE_DPX_SUM, c), 0))                                             \
  __CUREDUCE_ANYWHERE Ty __vi##name##_##type##_relu(Ty x, Ty y) {                                  \
    return __vi##name##3_##type##_relu(x, y, y);                                                   \
  }
#define __CUREDUCE_DPX_WHICH(name, test, Ty, Half, type, pair_type)                                \
  __CUREDUCE_ACCESS __host__ Ty __vib##name##_##type(Ty a, Ty b, bool *first) {                    \
    return (*first = a test b) ? a : b;                                                            \
  }                                                                                                \
  __CUREDUCE_ACCESS __host__ unsigned __vib##name##_##pair_type(unsigned a, unsigned b,            \
                                                                bool *high, bool *low) {           \
    *high = (Half)(a >> 16) test(Half)(b >> 16);                                                   \
    *low = (Half)a test(Half) b;                                                                   \
    return __vi##name##3_##pair_type(a, b, b);                                                     \
  }
#define __CUREDUCE_DPX_FAMILY(name, pick, test)                                                    \
  __CUREDUCE_DPX_TYPE(name, pick, int, s32, 32, true)                                              \
  __CUREDUCE_DPX_TYPE(name, pick, unsigned, u32, 32, false)                                        \
  __CUREDUCE_DPX_TYPE(name, pick, unsigned, s16x2, 16, true)                                       \
  __CUREDUCE_DPX_TYPE(name, pick, unsigned, u16x2, 16, false)                                      \
  __CUREDUCE_DPX_RELU(name, pick, int, s32, 32)                                                    \
  __CUREDUCE_DPX_RELU(name, pick, unsigned, s16x2, 16)                                             \
  __CUREDUCE_DPX_WHICH(name, test, int, short, s32, s16x2)                                         \
  __CUREDUCE_DPX_WHICH(name, test, unsigned, unsigned short, u32, u16x2)
__CUREDUCE_DPX_FAMILY(min, least, <=)
__CUREDUCE_DPX_FAMILY(max, most, >=)
