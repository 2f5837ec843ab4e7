/* Name resolution for the languages that libclang does not read. It goes by the shape of the trees
 * alone. A node that has a Reach is a scope.
 *
 * - A word in the field "declarator" declares a name in the nearest scope. A function's, type's or
 *   module's name belongs to the scope around its own.
 * - The first "target" of a name that is not declared declares it, in the nearest REACH_ASSIGNED.
 *   A name in the field "global" belongs to the outermost scope.
 * - Members, and words in the field "field", go by their name alone, whatever their object is.
 * - Where a function has methods, those with another number of parameters are symbols of their own.
 * - A "key" is a parameter of what is called, or a member.
 * - A "module" is imported: its names are visible in the scope that mentions it. */
#pragma once

#include "grammar/symbol.h"

/* One word, and the symbol that it declares or uses. */
typedef struct {
  TokenRef ref;
  guint symbol; /* numbered from 1; 0 if the word means nothing that the sources declare */
  SymbolKind kind;
  gboolean declares;
} Mention;

/* A new array with a Mention for each word and label. The symbols' first declarations come first,
 * in the order of their numbers. */
GArray *scopes_resolve(const GPtrArray *trees);

/* Whether a node is a word that may name something, and not a keyword. */
gboolean node_is_mention(const Node *self);
