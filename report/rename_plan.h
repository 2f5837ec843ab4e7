/* The rename plan: finds the words and strings of a case that may be the user's, and chooses a new
 * spelling for each; for a header's name, that is to drop its #include. report/renaming.h tests
 * which of them can be used. */
#pragma once

#include "reducer/edit/edit.h"
#include "reducer/passes/view.h"

/* Tokens of one spelling that are renamed together. */
typedef struct RenameGroup {
  char *old, *new;
  gboolean declared, is_string;
  Edit *edit;
  struct RenameGroup
      *twin;        /* the same spelling where it is not known to be declared, or the reverse */
  gboolean renamed; /* starts as FALSE; the caller sets it */
} RenameGroup;

/* Returns an array that owns its RenameGroups, the declared ones first. */
GPtrArray *rename_plan_new(const View *view);
