/* Turning an array into its first element, for the passes that do so. */
#pragma once

#include "reducer/passes/pass.h"

/* Proposes to drop the first bound of an array's declaration, and the first subscript of each use.
 * Returns the edit, borrowed, for the caller to complete; or NULL if the symbol has no bound. */
Edit *propose_first_element(Pass *pass, const Symbol *array);

/* The expression that a use of an array is: with the `object.` before it, and any parentheses. */
const Node *array_expression(TokenRef use);
