/* Runs the suspect and the reference, and compares their results. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Completes a judgement in which the guards have found nothing, and whose verdict is `agree`. */
void side_comparison_run(Evaluation *evaluation, Judgement *judgement);
