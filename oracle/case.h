/* Case: a test case, which an oracle judges and the reducer shrinks. It is immutable, and shared
 * between threads. Its "texts" are its sources followed by its launch, so that one edit can change
 * any of them. */
#pragma once

#include "grammar/source.h"

typedef struct {
  GPtrArray *sources; /* the main file first */
  Source *launch;     /* NULL where the oracle needs none, or where it must not change */
  GHashTable *data;   /* the GBytes of each file() in the launch, by name; never changed */
} Case;

/* Takes a new reference to each argument. `launch` may be NULL. */
Case *case_new(GPtrArray *sources, Source *launch, GHashTable *data);
Case *case_ref(Case *self);
void case_unref(Case *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_unref)

/* The number of texts, and one of them (borrowed). */
guint case_text_count(const Case *self);
Source *case_text(const Case *self, guint index);

/* Returns the index of the source with this name, or 0 if there is none. */
guint case_find(const Case *self, const char *name);

/* Whether the texts of their sources are equal, byte for byte. */
gboolean case_has_same_sources(const Case *self, const Case *other);

/* Returns a copy of the case with other texts, which must be as many and in the same order. */
Case *case_with_texts(const Case *self, const GPtrArray *texts);

/* Returns a new table with the same data files, for a case with some others. */
GHashTable *case_copy_data(const Case *self);

/* Returns the files (of Source) that make the case self-contained in a folder: its sources, and the
 * data files that the launch still names. If there is a launch, the main source gets it and
 * `options` (or NULL) as notes, and empty headers that nothing includes are left out. */
GPtrArray *case_files(const Case *self, const char *options);
