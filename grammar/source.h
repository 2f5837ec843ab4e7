/* Source: a named text, either a file of the user's or a launch. Immutable and shared between
 * threads. The text is bytes in no particular encoding, followed by a NUL that `length` does not
 * count. */
#pragma once

#include <glib.h>

typedef struct {
  char *name; /* relative to the folder of the case */
  char *text;
  guint length;
  guint mode; /* the permissions that it is written with, or 0 for the usual ones */
} Source;

/* The bytes from `start` up to but not including `end`. */
typedef struct {
  guint start, end;
} Range;

/* Copies the name and `length` bytes of the text; a negative length means all of it. */
Source *source_new(const char *name, const char *text, gssize length);

/* A copy that is written with these permissions. */
Source *source_with_mode(const Source *self, guint mode);

Source *source_ref(Source *self);
void source_unref(Source *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_unref)

/* An empty array that owns the sources put into it. */
GPtrArray *source_array_new(void);

/* The GVariant type of a list of sources: the name and the text of each. Result folders store it.
 */
#define SOURCES_TYPE "a(ayay)"

/* Adds one name and text to such a list. */
void source_list_add(GVariantBuilder *list, const char *name, gconstpointer text, gsize length);

/* A floating list of `count` sources, or of those before the first NULL among them. */
GVariant *source_array_encode(Source *const *sources, guint count);

/* A new array of the sources in such a list. */
GPtrArray *source_array_decode(GVariant *list);

/* The line of a byte, counted from 1. */
guint source_line(const Source *self, guint offset);

/* The bytes of a line without its end; an empty range if there is no such line. */
Range source_line_range(const Source *self, guint line);

/* A copy of a range. */
char *source_slice(const Source *self, Range range);

/* Writes every source under `folder` as a new file, making the folders that their names need. */
gboolean source_array_write(const GPtrArray *sources, const char *folder, GError **error);

/* Like source_array_write(), but atomic for each file: a crash leaves either its old or its new
 * text. */
gboolean source_array_replace(const GPtrArray *sources, const char *folder, GError **error);

static inline gboolean range_contains(Range outer, Range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}
