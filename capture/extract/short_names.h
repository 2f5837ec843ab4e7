/* Short names for an extracted kernel. A listing's names are symbols, or made up by the compiler.
 * No two of them get the same short name. */
#pragma once

#include "grammar/tokens.h"

typedef struct ShortNames ShortNames;

/* Borrows the listing's tokens. */
ShortNames *short_names_new(const Tokens *tokens);
void short_names_free(ShortNames *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShortNames, short_names_free)

/* The short name, borrowed, for any word but a function's locals. */
const char *short_names_global(ShortNames *self, const char *word);

/* The same for the kernel. Call it first, so that the kernel gets its plain name. */
const char *short_names_kernel(ShortNames *self, const char *symbol);

/* A new table of the short names of the locals among the tokens from `first` up to `end`, by their
 * names in the listing. */
GHashTable *short_names_locals(const ShortNames *self, guint first, guint end);
