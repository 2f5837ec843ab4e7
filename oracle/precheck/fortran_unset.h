/* Reads of unset variables in Fortran: whether a variable, a member or a function's result is read
 * before it is set. The analysis goes by the order of the text and ignores branches. So its result
 * for a candidate is only worth comparing with that for the input. */
#pragma once

#include "grammar/symbol_table.h"

typedef struct {
  gboolean always;   /* it is read, and nothing sets it */
  gboolean at_first; /* every procedure that touches it reads it first */
} UnsetRead;

/* Analyzes one symbol, which must have a declaration. */
UnsetRead fortran_find_unset(const SymbolTable *symbol_table, const Symbol *symbol);
