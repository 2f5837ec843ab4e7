/* Renaming, for --anonymize: gives the identifiers and strings of a case meaningless names, as far
 * as it stays interesting. */
#pragma once

#include "reducer/search/attempt.h"

typedef struct {
  GHashTable *names; /* the new spelling of each token that was renamed, by its old one */
  GPtrArray *kept;   /* spellings that the failure needs and may be the user's; ends with NULL */
} Renaming;

/* Replaces `interesting` with a renamed case that the oracle found interesting too. File names
 * stay. Fails only if the oracle does. */
Renaming *renaming_new(InterestingCase *interesting, Oracle *oracle, GCancellable *cancellable,
                       GError **error);
void renaming_free(Renaming *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Renaming, renaming_free)
