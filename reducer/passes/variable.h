/* The parts of a variable's declaration. */
#pragma once

#include "reducer/passes/pass.h"

typedef struct {
  const Symbol *symbol;
  const Node *declaration, *type, *declarator, *name;
  const Node *value; /* or NULL */
  gboolean written;  /* anywhere after its declaration */
} Variable;

/* FALSE unless the symbol is a variable with one ordinary declaration. */
gboolean variable_find(const Symbol *symbol, Variable *self);

/* Deletes its declaration, or its part of one that declares several. */
void edit_drop_variable(Edit *self, const Variable *variable);
