/* The plain files of a result folder: the best case and stats.json. They change all at once, even
 * if cureduce is killed. For one thread at a time. */
#pragma once

#include "reducer/record.h"

#define SHELF_STATS "stats.json"
#define SHELF_ABANDONED "abandoned"
#define SHELF_EDITED "edited"

typedef struct Shelf Shelf;

/* `notes` are the options that go into the result's notes. Writes nothing yet. */
Shelf *shelf_new(const char *folder, const char *notes);
void shelf_free(Shelf *self);

/* A file goes when the case no longer has it. */
gboolean shelf_write(Shelf *self, const Standing *standing, GError **error);

/* Writes a case into a new subfolder of SHELF_ABANDONED's name, with a number after it if that is
 * taken. Returns the name. Thread-safe. */
char *shelf_set_aside(const Shelf *self, const Case *subject, GError **error);

/* Likewise for SHELF_EDITED and the sources that the user has changed since `stored` was written.
 * NULL without an error if there are none. */
char *shelf_rescue_edits(const Shelf *self, const Case *stored, GError **error);
