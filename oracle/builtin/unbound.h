/* The judgement on a case whose launch does not fit its kernel. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Returns `invalid`, with the mistake that the user should mend first as its message. */
Judgement *judge_unbound(const Evaluation *evaluation);
