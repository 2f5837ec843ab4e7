/* The result folder. It holds the best case so far under the input's own file names, stats.json,
 * and a database with the record of the reduction. Files are replaced whole, by a thread of the
 * store's own, so that the search never waits for the disk. */
#pragma once

#include "reducer/record.h"

typedef struct Store Store;

/* Fails with ERROR_INPUT unless the folder is missing, empty, or one that a run with this
 * `identity` left: a digest of the input and of all that decides verdicts. Changes nothing. */
gboolean store_may_open(const char *folder, const char *identity, GError **error);

/* Makes or opens the folder, and keeps other runs out of it. `notes` are the options that go into
 * the result's notes. */
Store *store_open(const char *folder, const char *identity, const char *notes, const Outset *outset,
                  GError **error);

/* Fills in how far earlier runs came; FALSE if there was none. */
gboolean store_load(Store *self, const Case *input, Standing *standing);

/* Returns at once. FALSE if an earlier save failed; store_close() says why. */
gboolean store_save(Store *self, const Standing *standing);

/* Waits for the last save, and frees the store. */
gboolean store_close(Store *self, GError **error);

/* Fills in the record of a folder. Fails with ERROR_INPUT if it has none, or a run is at work. */
gboolean store_read(const char *folder, Record *record, GError **error);
