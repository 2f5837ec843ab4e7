/* Choosing a branch, for the passes that know the value of its condition. */
#pragma once

#include "reducer/passes/pass.h"

/* Proposes to replace an `if`, a `?:` or a loop with what runs if its condition always has that
 * outcome. */
void propose_branch(Pass *pass, const Node *node, gboolean outcome);
