/* Legal variants: the choices that a compiler or a device may make in running the same PTX.
 *
 *   Variant   A sum of two products fuses   Approximate results
 *   0         neither                       are correctly rounded
 *   1         the first                     are as high as they may be
 *   2         the second                    are as low as they may be
 *   3 and up  as a seed says, by instruction   lie anywhere between, as a seed says
 *
 * A sum with one product fuses it in variants 1 and 2. Only `mul`, `add` and `sub` without a
 * rounding may fuse, and `fma` is never taken apart: library code depends on it. So the variants of
 * unoptimized code, which has `fma` only where the source does, cover what any compiler makes of
 * that source. The order of threads is in scheduler.c. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* Records that the thread has multiplied `a` and `b`, and got `rounded`. */
void ptx_variant_note_product(const Instruction *self, Thread *thread, double a, double b,
                              double rounded);

/* Whether a + b is to be fused, and if so the three operands for `fma`. */
gboolean ptx_variant_fuse(const Instruction *self, const Thread *thread, double a, double b,
                          double operands[3]);

/* How far an approximate result is off, from -1 to 1 times its error. As on a device, that depends
 * only on the operation and on `key`, which stands for its operands. */
double ptx_variant_error(const Instruction *self, const Thread *thread, guint64 key);
