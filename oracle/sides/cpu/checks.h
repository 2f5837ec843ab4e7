/* Run-time checks for faults that the sanitizers miss. Each inserts calls to shim/checks.h or
 * device_checks.h into a function, so that only code which runs is reported. */
#pragma once

#include "oracle/sides/cpu/diagnostics.h"
#include "oracle/sides/cpu/syntax.h"

/* Keeps g++ from folding signed arithmetic before UBSan has seen it. */
void check_signed_arithmetic(const SyntaxFunction *function);

/* Fills the variables that have no initializer, and reports reads of them to the server. */
void check_unset_variables(const SyntaxFunction *function);

/* Finds the indices outside member arrays that UBSan misses. */
void check_member_indices(const SyntaxFunction *function);

/* Finds structs that are copied from or to a misaligned address. */
void check_alignment(const SyntaxFunction *function);

/* For device code only: finds objects that are reached through a __restrict__ pointer and in
 * another way. */
void check_restricted_pointers(const SyntaxFunction *function);

/* For device code only: finds what the sanitizers do on the host, such as signed overflow, bad
 * shifts and conversions, indices outside an array, and uses after a scope has ended. */
void check_operations(const SyntaxFunction *function);

/* Finds objects that a cast lets be accessed as an unrelated scalar type, or written though const.
 */
void check_casts(const SyntaxFunction *function);

/* For device code only: finds writes to a `const __device__` variable. Comes after check_casts().
 */
void check_global_constants(const SyntaxFunction *function);

/* Turns libclang's warnings of certain undefined behavior into findings. */
void check_warnings(const SyntaxFunction *function, const GArray *diagnostics);
