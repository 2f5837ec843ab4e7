/* What the words of a case mean, where there is no libclang to ask. It goes by the shape of the
 * trees alone:
 *
 * - A word in the field "declarator" declares a name of the nearest node that has a Reach. A
 *   function's, type's or module's name belongs to the one around that.
 * - The first "target" of a name that is not declared declares it, in the nearest REACH_ASSIGNED.
 *   A name in the field "global" belongs to no node.
 * - Members, and words in the field "field", go by their name alone, whatever their object is.
 * - Where a function has methods, those with another number of parameters are symbols of their own.
 * - A "key" is a parameter of what is called, or a member.
 * - A "module" lends its names to the node that mentions it. */
#pragma once

#include "grammar/symbol.h"

typedef struct {
  TokenRef ref;
  guint symbol; /* numbered from 1; 0 if the word means nothing that the sources declare */
  SymbolKind kind;
  gboolean declares;
} Mention;

/* Of Mention: one for each word and label, the symbols' first declarations first and in the order
 * of their numbers. */
GArray *scopes_resolve(const GPtrArray *trees);

/* Whether a node is a word that may name something, and no keyword. */
gboolean node_is_mention(const Node *self);
