/* The clang precheck: rejects a candidate that cannot compile, before the oracle spends time on it.
 * libclang's diagnostics of the input are the baseline, since libclang may not understand all that
 * the real compiler does. A candidate may not add to them. */
#pragma once

#include "grammar/unit.h"

typedef struct ClangPrecheck ClangPrecheck;

/* Counts the input's diagnostics. Keeps no reference to the unit. */
ClangPrecheck *clang_precheck_new(const Unit *input);
void clang_precheck_free(ClangPrecheck *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClangPrecheck, clang_precheck_free)

/* Whether the candidate has a new error or, with `undefined`, a new warning of undefined behavior.
 * A candidate that libclang gave up on (NULL) is rejected. */
gboolean clang_precheck_rejects(const ClangPrecheck *self, const Unit *candidate,
                                gboolean undefined);
