/* The table of verdicts (docs/verdicts.md), applied to a evaluation. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* The whole table. Believe it only if evaluation_succeeded(). */
Judgement *judge_fully(Evaluation *evaluation);

/* Only the guards: a finding, or else `agree`. Needs a launch. */
Judgement *judge_guards(Evaluation *evaluation);

/* FALSE if a few of the cheapest runs show that the evaluation cannot have its goal's failure.
 * Needs a launch. */
gboolean judge_may_keep(Evaluation *evaluation);
