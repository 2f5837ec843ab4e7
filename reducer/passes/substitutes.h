/* Substitutes: copying tokens to another place with other texts for some of them, as inlining
 * does. */
#pragma once

#include "reducer/passes/view.h"

/* A new table of texts to put in the place of some of one file's tokens. */
GHashTable *substitutes_new(void);

/* Sets a token's substitute, and takes `text`. */
void substitutes_put(GHashTable *substitutes, TokenRef ref, char *text);

/* Whether a token has been given a substitute. */
gboolean substitutes_have(GHashTable *substitutes, TokenRef ref);

/* The text for a token, or NULL. `substitutes` may be NULL. */
const char *substitutes_at(GHashTable *substitutes, guint token);

/* Substitutes its argument or default for each use of the parameters. `argument` is the first, or
 * NULL. `inner` has substitutes for the arguments' own tokens, or is NULL. */
void substitute_arguments(const View *view, const Node *parameters, const Node *argument,
                          GHashTable *inner, GHashTable *substitutes);

/* The same for one parameter, whose argument is an expression of that kind and text. */
void substitute_uses(const Symbol *parameter, NodeKind kind, const char *text,
                     GHashTable *substitutes);

/* Appends tokens with a space wherever the source has any, and with the texts in `substitutes` in
 * place of the tokens that it has; it may be NULL. Directives keep lines of their own. */
void append_tokens(GString *text, const Tokens *tokens, guint first, guint end,
                   GHashTable *substitutes);

/* The same for all of a node. */
void append_node(GString *text, const Node *node, GHashTable *substitutes);

/* The same for an expression, in parentheses if it needs them to stand in for `place`. */
void append_expression(GString *text, const Node *expression, const Node *place,
                       GHashTable *substitutes);
