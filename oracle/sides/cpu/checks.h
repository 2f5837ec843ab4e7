/* Run-time checks for faults that the sanitizers miss. Each inserts calls to shim/checks.h into a
 * function, so that only code which runs is reported. */
#pragma once

#include "oracle/sides/cpu/diagnostics.h"
#include "oracle/sides/cpu/syntax.h"

/* Keeps g++ from folding signed arithmetic before UBSan has seen it. */
void check_signed_arithmetic(const SyntaxFunction *function);

/* Fills the variables that have no initializer, and reports reads of them to the server. */
void check_unset_variables(const SyntaxFunction *function);

/* Finds the out-of-bounds and misaligned array elements that UBSan misses. */
void check_elements(const SyntaxFunction *function);

/* Finds objects that are reached through a __restrict__ parameter and through another. */
void check_restricted_parameters(const SyntaxFunction *function);

/* Finds objects that a cast lets be accessed as an unrelated scalar type, or written though const.
 */
void check_casts(const SyntaxFunction *function);

/* Turns libclang's warnings of certain undefined behavior into findings. */
void check_warnings(const SyntaxFunction *function, const GArray *diagnostics);
