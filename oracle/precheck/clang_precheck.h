/* Keeps hopeless candidates from the oracle. libclang's diagnostics of the input are the baseline,
 * since it may not understand all that the real compiler does; a candidate may not add to them. */
#pragma once

#include "grammar/unit.h"

typedef struct ClangPrecheck ClangPrecheck;

/* Keeps nothing of the unit. */
ClangPrecheck *clang_precheck_new(const Unit *input);
void clang_precheck_free(ClangPrecheck *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClangPrecheck, clang_precheck_free)

/* Whether the candidate has a new error or, with `undefined`, a new warning of undefined behavior.
 * A candidate that libclang gave up on (NULL) is vetoed. */
gboolean clang_precheck_rejects(const ClangPrecheck *self, const Unit *candidate,
                                gboolean undefined);
