/* Fitting edits to languages other than C. Passes think in tokens, and spell what they put in as C
 * does; in Fortran, Julia and Python, lines, columns or indentation matter too. */
#pragma once

#include "reducer/passes/editing.h"

/* Rewrites an edit so that it leaves no line continued into nothing, no block of Python empty or
 * wrongly indented, and no fixed-form code in the wrong column. An edit that only C could make use
 * of is left empty. */
void edit_fit(Edit *self, const View *view);

/* Whether a token is a name that touches a number or a string, as in Julia's `2x` or `"$x"`.
 * Anything but a name needs parentheses there. */
gboolean is_juxtaposed(const Tokens *tokens, guint index);
