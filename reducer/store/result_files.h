/* The plain files of a result folder: the best case and stats.json. They change all at once, even
 * if cureduce is killed. For one thread at a time. */
#pragma once

#include "reducer/store/record.h"

#define RESULT_FILES_STATS "stats.json"
#define RESULT_FILES_ABANDONED "abandoned"
#define RESULT_FILES_EDITED "edited"

typedef struct ResultFiles ResultFiles;

/* `notes` are the options that go into the result's notes. `companions`, or NULL, give the sources'
 * modes. Writes nothing yet. */
ResultFiles *result_files_new(const char *folder, const char *notes, Companions *companions);
void result_files_free(ResultFiles *self);

/* Adds what the user's test needs beside the sources, so that it can be run in the folder: the
 * companions that are not there yet, and for a `subfolder` (see Judgement) links in it to all these
 * files. What cannot be written is left out. */
void result_files_add_companions(const ResultFiles *self, const RunConfig *config,
                                 const char *subfolder);

/* Writes the files that have changed, and removes those that the case no longer has. */
gboolean result_files_write(ResultFiles *self, const Checkpoint *checkpoint, GError **error);

/* Writes a case into a new subfolder named RESULT_FILES_ABANDONED, with a number after it if that
 * is taken. Returns the name. Thread-safe. */
char *result_files_set_aside(const ResultFiles *self, const Case *test_case, GError **error);

/* Copies the sources that the user has changed since `stored` was written into a new subfolder
 * named RESULT_FILES_EDITED, numbered in the same way. Returns the name, or NULL without an error
 * if there are none. */
char *result_files_rescue_edits(const ResultFiles *self, const Case *stored, GError **error);

/* The same for those of the files `names` in a result folder that were changed after the file
 * `last`, which was written after them all. NULL if there are none, or no such file. */
char *result_files_rescue_newer(const char *folder, char **names, const char *last);

/* Removes a file from a result folder, and the subfolders that this leaves empty. */
void result_files_remove(const char *folder, const char *name);
