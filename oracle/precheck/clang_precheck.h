/* The clang precheck: rejects a candidate that cannot compile, before the oracle spends time on it.
 * libclang's diagnostics of the input are the baseline, since libclang may not understand all that
 * the real compiler does. A candidate may not add to them. */
#pragma once

#include "grammar/parser.h"

typedef struct ClangPrecheck ClangPrecheck;

extern const UnitQuestion PRECHECK_QUESTION;

/* Counts the input's diagnostics. Keeps no reference to the unit. Fails as unit_handle_ask() does.
 */
ClangPrecheck *clang_precheck_new(UnitHandle *input, GError **error);
void clang_precheck_free(ClangPrecheck *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClangPrecheck, clang_precheck_free)

/* Sets `rejected` if the candidate has a new error or, with `undefined`, a new warning of undefined
 * behavior, or if libclang gives up on it. Fails only if it is cancelled, or the machinery does. */
gboolean clang_precheck_run(const ClangPrecheck *self, UnitHandle *candidate, gboolean undefined,
                            gboolean *rejected, GError **error);
