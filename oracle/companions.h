/* Companions: what a script needs of the input's folder besides the text of the sources. That is
 * the sources' modes, and the folder's other files, such as a Makefile or data, which are not
 * reduced.
 *
 * They are one immutable GVariant, so that they can be stored and sent as they are. It holds the
 * bytes of small files. Large ones are only named, and are read from the input's folder. NULL
 * stands for no companions in all functions. */
#pragma once

#include "oracle/case.h"

/* (the mode of each source; for each other file: name, kind, mode, time, size and bytes). This and
 * the numbers of the kinds are a stored format. */
#define COMPANIONS_TYPE "(aua(ayuuxtay))"

typedef GVariant Companions;

typedef enum {
  COMPANION_FILE,
  COMPANION_FOLDER, /* what it holds follows it */
  COMPANION_LINK,   /* its bytes are the target, with a NUL */
  COMPANION_LARGE,  /* a large file, or a folder of many files with all that it holds */
} CompanionKind;

typedef struct {
  const char *name; /* relative to the input's folder */
  CompanionKind kind;
  guint mode;
  gint64 modified; /* in nanoseconds */
  guint64 size;    /* on disk, of a large one */
  const char *bytes;
  gsize length;
  gsize next; /* private to companions_next() */
} Companion;

/* Copies `modes`, of guint32, and `files`, of Companion. */
Companions *companions_new(const GArray *modes, const GArray *files);

/* From what g_variant_get_data_as_bytes() gave. */
Companions *companions_decode(GBytes *bytes);
Companions *companions_ref(Companions *self);

/* Moves `each`, which starts as zeros, to the next file. It borrows from `self`. FALSE at the end.
 */
gboolean companions_next(Companions *self, Companion *each);

/* case_files(), with the sources' modes. */
GPtrArray *companions_case_files(Companions *self, const Case *test_case, const char *options);

/* Writes a companion under `folder`, unless something has its name there. A file keeps its time, so
 * that make takes what was built earlier to be older than the sources. A large one becomes a link
 * to its name under `large_folder`. */
gboolean companion_write(const Companion *self, const char *folder, const char *large_folder,
                         GError **error);
