/* The built-in oracle's rules for the user's own reference (docs/reference.md), which is part of
 * the launch: host code, expected values, or both. The kernel's values are those of its unoptimized
 * code, so no compiler has a part in the verdict. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Compares a kernel that does what its source says with the reference. The verdict of `judgement`
 * becomes `differs`, or `invalid` if the reference gives nothing to compare with; else it stays. A
 * candidate gets `differs` only if it keeps its goal's pins and culprit. Needs a launch. */
void judge_reference(Evaluation *evaluation, Judgement *judgement);

/* FALSE if the goal is `differs`, and the candidate's text has lost the reference or the line at
 * fault. Needs a launch and a goal. */
gboolean judge_reference_admits(const Evaluation *evaluation);
