/* Choosing a branch, for the passes that know what its condition comes to. */
#pragma once

#include "reducer/passes/pass.h"

/* Leaves of an `if`, a `?:` or a loop what runs if its condition always has that outcome. */
void propose_branch(Pass *pass, const Node *node, gboolean outcome);
