/* Finding the parts of functions, and the calls of them. */
#pragma once

#include "reducer/passes/pass.h"

/* The parameters of the function whose name is at `declaration`, or NULL. */
const Node *parameters_at(Spot declaration);

typedef struct {
  const Node *node;      /* the whole; NULL if the use is no call */
  const Node *object;    /* of a method, or NULL */
  const Node *arguments; /* a list */
} Call;

/* The call of the function whose name is at `use`. operator() and operator[] are used at a bracket.
 */
Call call_at(Spot use);

/* The NODE_FUNCTION that defines a symbol, or NULL. */
const Node *definition_of(const Symbol *function);

/* The first symbol that a node declares, or NULL. */
const Symbol *first_declared(const View *view, const Node *node);

/* Appends tokens with a space wherever the source has any, and with the texts in `substitutes` in
 * place of the tokens (by index, plus 1) that it has. Directives keep lines of their own. */
void append_tokens(GString *text, const Tokens *tokens, guint first, guint end,
                   GHashTable *substitutes);
