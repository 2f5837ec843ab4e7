/* Notes: the `// cureduce:` comments of a source file, which let it be reduced with no options. A
 * note that begins with a dash holds command-line options; the others together hold the launch. The
 * markers of a region to keep are not notes. */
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

/* The file with a launch and options (either may be NULL) as notes at its top. */
Source *notes_write(const Source *source, const Source *launch, const char *options);
