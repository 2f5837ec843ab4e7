/* The store: a result folder, with its plain files (reducer/store/result_files.h) and a database of
 * named parts that holds the run record. A thread of the store's own writes them, so that the
 * search never waits for the disk. */
#pragma once

#include "reducer/store/result_files.h"

typedef struct Store Store;

/* What tells one reduction from another. A member that is NULL is not compared. */
typedef struct {
  const char *digest;   /* of the input and of all that the user said about verdicts */
  const char *portable; /* the same, wherever the user's folders lie; one of the two must match */
  const char
      *tools; /* a line for each compiler in use: its name, ": ", and its size and checksum */
  const char *symptom; /* see Judgement */
} Identity;

/* Whether a folder is the result of a run. */
gboolean store_exists(const char *folder);

/* Fails with ERROR_INPUT unless the folder is missing, empty, or one that a run with this identity
 * left. Changes nothing. */
gboolean store_may_open(const char *folder, Identity identity, GError **error);

/* Makes or opens the folder, and keeps other runs out of it. `notes` are the options that go into
 * the result's notes. */
Store *store_open(const char *folder, Identity identity, const char *notes, const RunConfig *config,
                  GError **error);

/* A named part of the record, or NULL. Only before the first save. */
GBytes *store_get(Store *self, const char *name);

/* Takes `value`, which is written with the next save. NULL removes the part. */
void store_put(Store *self, const char *name, GBytes *value);

/* The folder's plain files. Borrowed. */
const ResultFiles *store_result_files(const Store *self);

/* Fills in how far earlier runs came; FALSE if there was none. */
gboolean store_load(Store *self, const Case *input, Checkpoint *checkpoint);

/* Has the checkpoint and the new parts written, and returns at once. FALSE if an earlier save
 * failed; store_close() says why. */
gboolean store_save(Store *self, const Checkpoint *checkpoint);

/* Waits for the last save, and frees the store. */
gboolean store_close(Store *self, GError **error);

/* Fills in the record of a folder. Fails with ERROR_INPUT if it has none, or a run is at work. */
gboolean store_read(const char *folder, RunRecord *record, GError **error);

/* Sets `busy` to whether a run is at work in a folder, without getting in its way. Fails with
 * ERROR_INPUT if the folder is no result. */
gboolean store_is_busy(const char *folder, gboolean *busy, GError **error);
