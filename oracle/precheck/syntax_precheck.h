/* What oracle/precheck/clang_precheck.h is to C, for the languages that libclang does not read. The
 * input is the baseline, and a candidate may not add to its syntax errors, nor use one of its names
 * without the declaration. Once made, a screen may be used by many threads at once. */
#pragma once

#include "grammar/language.h"

typedef struct SyntaxPrecheck SyntaxPrecheck;

/* With `undefined`, a Fortran candidate also may not read a variable that it no longer sets.
 * Borrows the language. */
SyntaxPrecheck *syntax_precheck_new(const GPtrArray *input, const Language *language,
                                    gboolean undefined);
void syntax_precheck_free(SyntaxPrecheck *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SyntaxPrecheck, syntax_precheck_free)

gboolean syntax_precheck_admits(const SyntaxPrecheck *self, const GPtrArray *sources);
