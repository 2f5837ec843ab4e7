/* Fixed code: the input's declarations that a candidate may drop whole, but not change. It is the
 * guard of last resort, for a program whose comparison cannot be seen: what still runs of such code
 * computes what it did. */
#pragma once

#include "oracle/case.h"

typedef struct FixedCode FixedCode;

/* Fixes all declarations of the input, but for the functions that only the device runs, if
 * `device_may_change`. */
FixedCode *fixed_code_new(const Case *input, gboolean device_may_change);
void fixed_code_free(FixedCode *self);

/* Whether a candidate has no fixed declaration that the input lacks. Thread-safe. */
gboolean fixed_code_admits(const FixedCode *self, const Case *candidate);
