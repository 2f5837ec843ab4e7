/* The plain files of a result folder: the best case and stats.json. They change all at once, even
 * if cureduce is killed. For one thread at a time. */
#pragma once

#include "reducer/store/record.h"

#define RESULT_FILES_STATS "stats.json"
#define RESULT_FILES_ABANDONED "abandoned"
#define RESULT_FILES_EDITED "edited"

typedef struct ResultFiles ResultFiles;

/* `notes` are the options that go into the result's notes. Writes nothing yet. */
ResultFiles *result_files_new(const char *folder, const char *notes);
void result_files_free(ResultFiles *self);

/* Writes the files that have changed, and removes those that the case no longer has. */
gboolean result_files_write(ResultFiles *self, const Checkpoint *checkpoint, GError **error);

/* Writes a case into a new subfolder named RESULT_FILES_ABANDONED, with a number after it if that
 * is taken. Returns the name. Thread-safe. */
char *result_files_set_aside(const ResultFiles *self, const Case *subject, GError **error);

/* Copies the sources that the user has changed since `stored` was written into a new subfolder
 * named RESULT_FILES_EDITED, numbered in the same way. Returns the name, or NULL without an error
 * if there are none. */
char *result_files_rescue_edits(const ResultFiles *self, const Case *stored, GError **error);
