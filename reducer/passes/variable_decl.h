/* The parts of a variable's declaration. */
#pragma once

#include "reducer/passes/pass.h"

typedef struct {
  const Symbol *symbol;
  const Node *declaration, *type, *declarator, *name;
  const Node *value; /* or NULL */
  gboolean written;  /* anywhere after its declaration */
} VariableDecl;

/* Fills in `self`. FALSE unless the symbol is a variable with one ordinary declaration. */
gboolean variable_decl_find(const Symbol *symbol, VariableDecl *self);

/* Deletes a variable's declaration, or its part of one that declares several. */
void edit_drop_variable(Edit *self, const VariableDecl *variable);
