/* The result as it is sent away: without comments and private paths, renamed if the user wishes,
 * and judged again in that form. For the built-in oracle it is one file, EXHIBIT_NAME, which holds
 * the case's headers and the macros of the command line too. */
#pragma once

#include "report/desk.h"

#define EXHIBIT_NAME "kernel.cu"

typedef struct {
  Witness witness;
  GStrv flags; /* see Desk */
} Exhibit;

/* Reads only the desk's brief and privacy. Puts the code into the section, and warnings for the
 * user under "warnings". Fails if the built-in oracle does not see the failure in that form. */
gboolean exhibit_make(Exhibit *self, const Desk *desk, Section *section, GError **error);
void exhibit_clear(Exhibit *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exhibit, exhibit_clear)
