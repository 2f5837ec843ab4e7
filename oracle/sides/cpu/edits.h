/* Text edits for the cpu side's rewriting. They keep every line at its number, so that findings
 * point into the user's source. Offsets and queries refer to the text before any edit. */
#pragma once

#include "grammar/source.h"

/* A range of bytes in the source with index `file`. */
typedef struct {
  guint file;
  Range range;
} SourceSpan;

typedef struct Edits Edits;

/* Borrows the sources. */
Edits *edits_new(const GPtrArray *sources);
void edits_free(Edits *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_free)

/* Puts text on both sides of a span. Wraps must nest; of two around the same span, the first is the
 * outer. */
void edits_wrap(Edits *self, SourceSpan span, const char *before, const char *after);

/* Replaces a span, but keeps its line breaks and preprocessor directives. Edits inside it are
 * lost. */
void edits_replace(Edits *self, SourceSpan span, const char *text);

/* Adds text at an offset, after any wrap that ends there. */
void edits_insert(Edits *self, guint file, guint offset, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* A new array of the sources, with all edits made. */
GPtrArray *edits_apply(Edits *self);

/* The offset of the first token at or after `offset`. */
guint edits_skip_blanks(const Edits *self, guint file, guint offset);

/* The text from an offset to the end of its source, borrowed. */
const char *edits_text(const Edits *self, guint file, guint offset);

/* A copy of a span's text. */
char *edits_copy(const Edits *self, SourceSpan span);

/* The offset of the first of `stops` outside brackets from `offset` on, or the source's length. */
guint edits_find_stop(const Edits *self, guint file, guint offset, const char *stops);

/* Finds a word in a span, outside comments. `found` may be NULL. */
gboolean edits_find_word(const Edits *self, SourceSpan span, const char *word, SourceSpan *found);

/* A copy of the sources, in which the first stands between `prologue` and `epilogue`. */
GPtrArray *sources_surround(const GPtrArray *sources, const char *prologue, const char *epilogue);
