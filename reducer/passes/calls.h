/* Finding the parts of functions, and the calls of them. */
#pragma once

#include "reducer/passes/pass.h"

/* The whole name around a token: `ns::f`, `f<int>` or `object.f` for `f`. */
const Node *whole_name(TokenRef ref);

/* The parameters of the function whose name is at `declaration`, or NULL. */
const Node *parameters_at(TokenRef declaration);

typedef struct {
  const Node *node;      /* the whole call; NULL if the use is no call */
  const Node *object;    /* of a method, or NULL */
  const Node *arguments; /* a list, or an operator whose operands they are */
} CallSite;

/* The call of the function whose name is at `use`. operator() and operator[] are used at a bracket.
 */
CallSite call_at(TokenRef use);

/* The NODE_FUNCTION that defines a symbol, or NULL. */
const Node *definition_of(const Symbol *function);

/* The first symbol that a node declares, or NULL. */
const Symbol *first_declared(const View *view, const Node *node);

/* The kernel's parameter that takes the launch's argument at a position; NULL if either is missing.
 */
const Node *kernel_parameter(const View *view, guint position);
