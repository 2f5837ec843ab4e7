/* Whether Fortran reads a variable, a member or a function's result that it has not set. It goes by
 * the order of the text and follows no branch, so its answer is only worth comparing with another.
 */
#pragma once

#include "grammar/symbol_table.h"

typedef struct {
  gboolean always;   /* it is read, and nothing sets it */
  gboolean at_first; /* every procedure that touches it reads it first */
} Unset;

/* The symbol must have a declaration. */
Unset unset_find(const SymbolTable *symbol_table, const Symbol *symbol);
