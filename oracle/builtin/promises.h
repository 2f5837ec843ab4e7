/* Promises: what a program tells the compiler that it may assume, such as __restrict__, the
 * attribute `const`, or that two names of dynamic shared memory are two objects. If one is false, a
 * wrong result is the program's fault. So the suspect is built and run once more with all promises
 * withdrawn that no guard has shown to be kept. Code without any costs one scan of its tokens. */
#pragma once

#include "oracle/builtin/evaluation.h"

/* Whether `side`, a suspect side of the evaluation `rebuilt`, is wrong by the caller's rules. */
typedef gboolean WrongnessTest(Evaluation *evaluation, Evaluation *rebuilt, const Side *side);

/* For a suspect whose outcome is wrong, and after the guards have run: returns why the compiler
 * cannot be blamed, as a new sentence without capital or full stop; or NULL if it can. */
char *promises_withhold_blame(Evaluation *evaluation, WrongnessTest *is_wrong);
