/* Short names for those of a listing, which are symbols or made up by the compiler. Two names never
 * get the same one. All results are borrowed. */
#pragma once

#include "grammar/tokens.h"

typedef struct Names Names;

/* Borrows the listing's tokens. */
Names *names_new(const Tokens *tokens);
void names_free(Names *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* The name for any word outside a function, and for all but the locals within one. */
const char *names_global(Names *self, const char *word);

/* The same for the kernel, which has the first choice. */
const char *names_kernel(Names *self, const char *symbol);

/* The names of the locals among tokens from `first` up to `end`, by the listing's. Not borrowed. */
GHashTable *names_locals(const Names *self, guint first, guint end);
