/* Checks for faults that the sanitizers miss. Each puts calls of shim/checks.h into a function, so
 * that only code which runs can be at fault. */
#pragma once

#include "oracle/sides/cpu/remarks.h"
#include "oracle/sides/cpu/syntax.h"

/* Keeps g++ from folding signed arithmetic before UBSan has seen it. */
void check_signed_arithmetic(const Function *function);

/* Fills the variables that have no initializer, and reports reads of them to the server. */
void check_unset_variables(const Function *function);

/* Finds bad elements of arrays where UBSan does not. */
void check_elements(const Function *function);

/* Finds objects that are reached through a __restrict__ parameter and through another. */
void check_restricted_parameters(const Function *function);

/* Finds objects that a cast lets be accessed as an unrelated scalar type, or written though const.
 */
void check_casts(const Function *function);

/* Turns libclang's warnings of certain undefined behavior into findings. */
void check_warnings(const Function *function, const GArray *remarks);
