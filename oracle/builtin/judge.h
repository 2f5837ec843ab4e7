/* The built-in oracle's rules: they apply the table of verdicts (docs/verdicts.md) to an
 * evaluation. The caller owns each judgement, which is valid only if evaluation_succeeded(). */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Applies the whole table: compiles, runs the guards, and compares the sides. */
Judgement *judge_fully(Evaluation *evaluation);

/* Runs only the guards. The verdict is a finding, or else `agree`. Needs a launch. */
Judgement *judge_guards(Evaluation *evaluation);
