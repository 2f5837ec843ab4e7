/* What passes must know of the user's own reference, which ends the launch (see
 * grammar/launch_syntax.h). Its host code has no tree, so it is read as tokens. All of this does
 * nothing for a case without one. */
#pragma once

#include "reducer/passes/pass.h"

/* Deletes the argument at a position from each call of a function in the host code. */
void edit_drop_host_argument(Edit *self, const View *view, const Symbol *function, guint position);

/* Puts `text` in the place of each use of a name in the host code. */
void edit_host_uses(Edit *self, const View *view, const char *name, const char *text);

/* Returns the number that the host code passes to a function at a position, directly or as a
 * parameter of the kernel; or NULL. */
char *host_literal_argument(const View *view, const Symbol *function, guint position);

/* Returns the Symbols outside functions that the host code may name. None unless the verdict is
 * `differs`, since any other does not need the reference. */
GPtrArray *host_code_symbols(const View *view);

/* Empties the edits that cannot keep the verdict `differs`: those that change the line at fault, or
 * remove what the host code names; and all within functions, if the pinned values are guessable. */
void reference_filter(const View *view, GPtrArray *edits);
