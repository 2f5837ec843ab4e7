/* The table of verdicts (docs/verdicts.md), applied to a trial. */
#pragma once

#include "oracle/trial.h"

/* The whole table. Believe it only if trial_succeeded(). */
Judgement *judge_fully(Trial *trial);

/* Only the guards: a finding, or else `agree`. Needs a launch. */
Judgement *judge_guards(Trial *trial);

/* FALSE if a few of the cheapest runs show that the trial cannot have its goal's failure. Needs a
 * launch. */
gboolean judge_may_keep(Trial *trial);
