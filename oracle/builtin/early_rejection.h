/* Early rejection: most candidates have lost the failure, and that shows long before a whole
 * verdict. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Returns FALSE if a few of the cheapest runs show that the case cannot have its goal's failure.
 * Needs a launch and a goal. */
gboolean evaluation_may_be_interesting(Evaluation *evaluation);
