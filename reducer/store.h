/* The result folder. It holds the best case so far under the input's own file names, stats.json,
 * and a database from which the same command carries on. Files are replaced whole, by a thread of
 * the store's own, so that the search never waits for the disk. */
#pragma once

#include "reducer/search.h"

typedef struct Store Store;

/* What stats.json says. The counts and the time cover all runs on the folder. */
typedef struct {
  Verdict verdict;
  Stage stage;
  guint64 tokens_before, tokens_after;
  Tally tally;
  double seconds;
  gboolean finished;
} Stats;

/* Fails with ERROR_INPUT unless the folder is missing, empty, or one that a run with this
 * `identity` left: a digest of the input and of all that decides verdicts. Changes nothing. */
gboolean store_may_open(const char *folder, const char *identity, GError **error);

/* Makes or opens the folder, and keeps other runs out of it. `options` go into the result's notes.
 */
Store *store_open(const char *folder, const char *identity, const char *options, GError **error);

/* The best case of earlier runs and their stats; NULL if there was none. */
Case *store_load(Store *self, const Case *input, Stats *stats);

/* Returns at once. FALSE if an earlier save failed; store_close() says why. */
gboolean store_save(Store *self, Case *best, const Stats *stats);

/* Waits for the last save, and frees the store. */
gboolean store_close(Store *self, GError **error);
