/* Finding the parts of functions, and the calls of them. */
#pragma once

#include "reducer/passes/pass.h"

/* Climbs out of what still names the same thing: `ns::f`, `f<int>`, `object.f`. */
const Node *whole_name(Spot spot);

/* The parameters of the function whose name is at `declaration`, or NULL. */
const Node *parameters_at(Spot declaration);

typedef struct {
  const Node *node;      /* the whole; NULL if the use is no call */
  const Node *object;    /* of a method, or NULL */
  const Node *arguments; /* a list, or an operator whose operands they are */
} Call;

/* The call of the function whose name is at `use`. operator() and operator[] are used at a bracket.
 */
Call call_at(Spot use);

/* The NODE_FUNCTION that defines a symbol, or NULL. */
const Node *definition_of(const Symbol *function);

/* The first symbol that a node declares, or NULL. */
const Symbol *first_declared(const View *view, const Node *node);

/* The kernel's parameter that takes the launch's argument at a position; NULL if either is missing.
 */
const Node *kernel_parameter(const View *view, guint position);

/* Texts to put in the place of some of one file's tokens, by their index plus 1. */
GHashTable *substitutes_new(void);

/* Takes `text`. */
void substitutes_put(GHashTable *substitutes, Spot spot, char *text);

gboolean substitutes_have(GHashTable *substitutes, Spot spot);

/* Has each use of the parameters give way to its argument or default. `argument` is the first, or
 * NULL. `inner` has substitutes for the arguments' own tokens, or is NULL. */
void substitute_arguments(const View *view, const Node *parameters, const Node *argument,
                          GHashTable *inner, GHashTable *substitutes);

/* The same for one parameter, whose argument is of that kind. */
void substitute_uses(const Symbol *parameter, NodeKind kind, const char *text,
                     GHashTable *substitutes);

/* Appends tokens with a space wherever the source has any, and with the texts in `substitutes` in
 * place of the tokens that it has; it may be NULL. Directives keep lines of their own. */
void append_tokens(GString *text, const Tokens *tokens, guint first, guint end,
                   GHashTable *substitutes);
