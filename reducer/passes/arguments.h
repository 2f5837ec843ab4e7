/* Matching the arguments of a call with parameters or fields, in languages where arguments may have
 * keywords. */
#pragma once

#include "reducer/passes/view.h"

/* The argument with the symbol's keyword, or else the one at a position if that has none; or NULL.
 * `arguments` may be NULL. */
const Node *argument_for(const View *view, const Node *arguments, const Symbol *symbol,
                         guint position);

/* The value of that argument, or else the default that follows the symbol's declaration; or NULL.
 */
const Node *value_for(const View *view, const Node *arguments, const Symbol *symbol,
                      guint position);
