/* The syntax precheck: rejects a broken candidate before the oracle spends time on it, in the
 * languages that libclang does not read. The input is the baseline. A candidate may not add to its
 * syntax errors, nor use one of its names without the declaration. Once made, a precheck may be
 * used by many threads at once. */
#pragma once

#include "grammar/language.h"

typedef struct SyntaxPrecheck SyntaxPrecheck;

/* With `undefined`, a Fortran candidate also may not read a variable that it no longer sets.
 * Borrows the language. */
SyntaxPrecheck *syntax_precheck_new(const GPtrArray *input, const Language *language,
                                    gboolean undefined);
void syntax_precheck_free(SyntaxPrecheck *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxPrecheck, syntax_precheck_free)

/* Whether a candidate's sources pass. */
gboolean syntax_precheck_admits(const SyntaxPrecheck *self, const GPtrArray *sources);
