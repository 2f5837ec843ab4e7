/* Replacing a named type wherever it is used. */
#pragma once

#include "reducer/passes/pass.h"

/* Proposes to delete the items that declare a type, and to write `text` wherever it is named.
 * Returns the edit, borrowed. */
Edit *propose_type_replacement(Pass *pass, const Symbol *type, const char *text);
