/* The large companions of an input (oracle/companions.h), as its tests get them. Writing them for
 * each test would be slow, and through a link to the original a test could overwrite the user's
 * data. So they are copied once, and tests get links to that copy. Only one that the commands were
 * seen to write to is copied for each test. */
#pragma once

#include "base/scratch.h"
#include "oracle/companions.h"

#include <gio/gio.h>

typedef struct LargeFiles LargeFiles;

/* Borrows all arguments, and copies nothing yet. `folder` is the input's. */
LargeFiles *large_files_new(const char *folder, Companions *companions, const Scratch *scratch);
void large_files_free(LargeFiles *self);

/* Puts them under `folder`. The first call makes the copy. Later ones are thread-safe. */
gboolean large_files_write(LargeFiles *self, const char *folder, GCancellable *cancellable,
                           GError **error);

/* Finds those that a command has written to since the last call, and returns their size. No test
 * may run meanwhile. */
guint64 large_files_notice_writes(LargeFiles *self);

/* The name of one that tests do not get, because it is too large to copy or is gone; or NULL. */
const char *large_files_left_out(const LargeFiles *self);
