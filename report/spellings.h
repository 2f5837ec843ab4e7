/* Finds the words and strings of a case that may be the user's, and gives each a new spelling. */
#pragma once

#include "reducer/edit/edit.h"
#include "reducer/passes/view.h"

/* Tokens of one spelling that are renamed together. */
typedef struct Group {
  char *old, *new;
  gboolean declared, is_string;
  Edit *edit;
  struct Group *twin; /* the same spelling where it is not known to be declared, or the reverse */
  gboolean renamed;   /* for the caller */
} Group;

/* An array that owns its Groups, the declared ones first. */
GPtrArray *spellings_plan(const View *view);
