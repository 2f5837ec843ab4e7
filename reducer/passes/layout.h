/* Passes think in tokens, and spell what they put in as C does. This makes their edits fit a
 * language in which lines, columns or indentation matter. */
#pragma once

#include "reducer/passes/editing.h"

/* Rewrites an edit so that it leaves no line continued into nothing, no block of Python empty or
 * wrongly indented, and no fixed-form code in the wrong column. An edit that only C could make use
 * of is left empty. */
void edit_fit(Edit *self, const View *view);

/* Whether a name is as in Julia's `2x` or `"$x"`, where anything else needs parentheses. */
gboolean is_juxtaposed(const Tokens *tokens, guint index);
