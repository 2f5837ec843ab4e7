/* libclang's diagnostics that the rewriting needs: the errors in a unit's sources, and the warnings
 * about behavior that is certainly undefined. */
#pragma once

#include "grammar/unit.h"
#include "oracle/sides/cpu/edits.h"

typedef struct {
  Place place;
  gboolean is_error;
  char *text; /* "FILE:LINE: MESSAGE" for an error; for a warning, what the code does */
} Diagnostic;

/* A new array of Diagnostic, for the unit's own sources. */
GArray *diagnostics_read(const Unit *unit);

/* The text of the first error in `within`, or anywhere if that is NULL. Borrowed; NULL if there is
 * none. */
const char *diagnostics_find_error(const GArray *diagnostics, const SourceSpan *within);

/* Whether the diagnostic points into `span`. */
gboolean diagnostic_is_within(const Diagnostic *self, SourceSpan span);
