/* The difference between two runs of an evaluation's launch, and what explains it. That is told
 * from the bounds of the unoptimized code, with and without each side's floating-point flags. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* The bounds of the unoptimized code with a side's floating-point flags, borrowed; or NULL. */
const Bounds *side_difference_bounds(Evaluation *evaluation, const Side *side);

/* The worst difference between two finished runs, for the caller to free; or NULL. */
Difference *side_difference_find(Evaluation *evaluation, const Outcome *expected,
                                 const Outcome *actual);

/* The same for the unoptimized PTX and that of `built` for `suspect`, in the emulator's own order
 * of threads. NULL unless that is a DIFFERENCE_REAL. */
Difference *side_difference_in_fixed_order(Evaluation *evaluation, Evaluation *built,
                                           const Side *suspect);

/* Names a freedom, and where it first arises in the kernel, as a new string. */
char *side_difference_name_cause(Evaluation *evaluation, Freedom freedom);
