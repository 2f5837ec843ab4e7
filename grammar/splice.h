/* Splicing: making a copy of a source in which some ranges are replaced. The ranges are given from
 * left to right, and must not overlap.
 *
 *   g_auto(Splicer) splicer = splicer_start(source);
 *   splicer_replace(&splicer, range, "0");
 *   g_string_append_printf(splicer_insert(&splicer, offset, NULL), "probe(%u); ", number);
 *   return splicer_finish(&splicer); */
#pragma once

#include "grammar/source.h"

typedef struct {
  const Source *source; /* borrowed */
  GString *text;        /* the copy so far, to which the caller may append */
  guint offset;         /* the source's bytes before this one have been copied or replaced */
} Splicer;

/* Starts an empty copy. It must be finished or cleared. */
Splicer splicer_start(const Source *source);

/* Drops a copy that was not finished. */
void splicer_clear(Splicer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splicer, splicer_clear)

/* Copies the source up to `range`, and puts `text` (or nothing, for NULL) in the range's place.
 * Returns the copy so far, so that more can be appended there. */
GString *splicer_replace(Splicer *self, Range range, const char *text);

/* The same for an empty range at `offset`. */
GString *splicer_insert(Splicer *self, guint offset, const char *text);

/* Copies the rest, and returns the result as a new source of the same name. */
Source *splicer_finish(Splicer *self);
