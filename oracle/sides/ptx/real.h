/* Floating-point arithmetic. Every type is computed in double precision, in a way that rounds only
 * once in effect. The host's own rounding mode must be the default. */
#pragma once

#include "oracle/sides/ptx/machine.h"

#include <math.h>

/* The value of an operand, flushed to zero if the flags say so. */
static inline double ptx_real_in(Scalar type, guint64 flags, guint64 bits) {
  double value = type == SCALAR_F32   ? ptx_float(bits)
                 : type == SCALAR_F64 ? ptx_double(bits)
                                      : ptx_real_value(type, bits);
  return flags & FLAG_FTZ && fabs(value) < ptx_real_least(type) ? copysign(0, value) : value;
}

/* The bits of a result: rounded, flushed and saturated as the flags say. */
guint64 ptx_real_out(Scalar type, guint64 flags, double value);

/* a + b in the instruction's type, never fused. */
guint64 ptx_real_sum(const Instruction *self, guint64 a, guint64 b);
