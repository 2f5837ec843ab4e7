/* Copying tokens to another place with other texts for some of them, as inlining does. */
#pragma once

#include "reducer/passes/view.h"

/* Texts to put in the place of some of one file's tokens. */
GHashTable *substitutes_new(void);

/* Takes `text`. */
void substitutes_put(GHashTable *substitutes, TokenRef ref, char *text);

gboolean substitutes_have(GHashTable *substitutes, TokenRef ref);

/* The text for a token, or NULL. `substitutes` may be NULL. */
const char *substitutes_at(GHashTable *substitutes, guint token);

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

/* The same for all of a node. */
void append_node(GString *text, const Node *node, GHashTable *substitutes);
