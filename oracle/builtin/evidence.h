/* Evidence: decides whose fault a difference between the sides is. The compiler is blamed only if
 * all that docs/verdicts.md lists under "Blame needs evidence" was shown. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Gives its verdict, gaps and stage to a judgement that has a difference, or in which only the
 * suspect faults or hangs. With `is_emulated`, the difference is that of
 * side_difference_in_fixed_order(). */
void evidence_weigh(Evaluation *evaluation, Judgement *judgement, gboolean is_emulated);
