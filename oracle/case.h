/* A test case: what an oracle judges and the reducer shrinks. Immutable and shared between threads.
 * Its texts are its sources and then its launch, so that one edit can change any of them. */
#pragma once

#include "grammar/source.h"

typedef struct {
  GPtrArray *sources; /* the main file first */
  Source *launch;     /* NULL where the oracle needs none, or where it must not change */
  GHashTable *data;   /* the GBytes of each file() in the launch, by name; never changed */
} Case;

/* Takes a reference to each. */
Case *case_new(GPtrArray *sources, Source *launch, GHashTable *data);
Case *case_ref(Case *self);
void case_unref(Case *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_unref)

guint case_text_count(const Case *self);
Source *case_text(const Case *self, guint index);

/* The index of the source with a name; 0 if none has it. */
guint case_find(const Case *self, const char *name);

/* A case like this one with other texts: as many, and in the same order. */
Case *case_with_texts(const Case *self, const GPtrArray *texts);

/* The files of a folder in which the case stands alone: the sources, the main one with the launch
 * and `options` (or NULL) as notes, and the data files that are still named. With a launch, empty
 * headers that are no longer named are left out too. */
GPtrArray *case_files(const Case *self, const char *options);
