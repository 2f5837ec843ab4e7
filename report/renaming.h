/* Gives the identifiers and strings of a case names that say nothing, as far as its failure allows.
 */
#pragma once

#include "reducer/search/attempt.h"

typedef struct {
  GHashTable *names; /* the new spelling of each token that was renamed, by its old one */
  GPtrArray *kept;   /* the spellings, perhaps the user's own, that the failure needs; then NULL */
} Renaming;

/* Replaces `interesting` with a renamed case that the oracle has seen to fail. File names stay. */
Renaming *renaming_new(InterestingCase *interesting, Oracle *oracle, GCancellable *cancellable,
                       GError **error);
void renaming_free(Renaming *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renaming, renaming_free)
