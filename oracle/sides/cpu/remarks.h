/* libclang's diagnostics that bear on the rewriting: the errors in a unit's sources, and the
 * warnings there of what is certainly undefined. */
#pragma once

#include "grammar/unit.h"
#include "oracle/sides/cpu/edits.h"

typedef struct {
  Place place;
  gboolean is_error;
  char *text; /* "FILE:LINE: MESSAGE" for an error; for a warning, what the code does */
} Remark;

/* An array of Remark. */
GArray *remarks_read(const Unit *unit);

/* The first error, borrowed, or NULL. `within` may be NULL for anywhere. */
const char *remarks_find_error(const GArray *remarks, const Span *within);

gboolean remark_is_within(const Remark *self, Span span);
