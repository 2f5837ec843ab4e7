/* Sets of small numbers, each stored once and known by a number of its own. 0 is the empty set. */
#pragma once

#include <glib.h>

typedef struct Sets Sets;

/* For members below `limit`. */
Sets *ptx_sets_new(guint limit);
void ptx_sets_free(Sets *self);

guint32 ptx_sets_single(Sets *self, guint member);
guint32 ptx_sets_unite(Sets *self, guint32 a, guint32 b);
gboolean ptx_sets_contain(const Sets *self, guint32 set, guint member);

/* The memory that they take. */
gsize ptx_sets_bytes(const Sets *self);
