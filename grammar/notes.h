/* Notes: the `// cureduce:` comments of a source file, which let it be reduced with no options. A
 * note that begins with a dash holds command-line options; the others together hold the launch. The
 * markers of a region to keep are not notes.
 *
 * A note is read as people type it: in any kind of comment and any letter case, and with the spaces
 * and quotes that come from pasting. */
#pragma once

#include "grammar/source.h"

typedef struct {
  Source *launch; /* named after its place, "flux.cu:3"; or NULL */
  char *options;  /* in shell syntax; may be empty */
  Source *rest;   /* the file with its notes blanked; lines keep their numbers */
} Notes;

/* Splits a source into its notes and the rest. */
Notes *notes_read(Source *source);
void notes_free(Notes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, notes_free)

/* Whether the text of a comment may hold a note, or the marker of a region. */
gboolean notes_has_mark(const char *comment);

/* A copy of a text in which pasted spaces, quotes and dashes are plain ones, and a launch's angle
 * brackets are joined. What stands in plain double quotes is left alone. */
char *notes_make_plain(const char *text);

/* The file with a launch and options (either may be NULL) as notes at its top. */
Source *notes_write(const Source *source, const Source *launch, const char *options);
