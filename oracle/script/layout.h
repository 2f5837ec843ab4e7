/* The layout of a test's folder: where the user's commands start, and where they find the candidate
 * and its companions.
 *
 * For `cureduce src/a.c`, one script says `gcc a.c`, and another `cd src && gcc a.c`. No one folder
 * suits both, since the first may also write a program called `src`. So there are up to three
 * layouts, which are tried on the input, the likeliest first:
 *
 *   - the commands start in a copy of the input's folder;
 *   - they start in a copy of the current folder, with the files under their paths from there;
 *   - as the first, without the folder's other files, for a script that puts those in place itself.
 *
 * test_layout_write() is thread-safe after its first call. The rest is for one thread, while no
 * test runs. */
#pragma once

#include "base/scratch.h"
#include "oracle/companions.h"
#include "oracle/judgement.h"

#include <gio/gio.h>

typedef struct TestLayout TestLayout;

/* `folder` is the input's, and `words` are those of the commands. Borrows the folder, the
 * companions and the scratch. */
TestLayout *test_layout_new(const char *folder, Companions *companions, const Case *input,
                            char **words, const Scratch *scratch);
void test_layout_free(TestLayout *self);

/* Changes to the next layout. After the last it goes back to the first, and returns FALSE. */
gboolean test_layout_try_next(TestLayout *self);

/* Judgement.subfolder for the present layout, borrowed. */
const char *test_layout_subfolder(const TestLayout *self);

typedef struct {
  char *start; /* where the commands start */
  char *main;  /* the main file */
} TestPaths;

void test_paths_clear(TestPaths *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestPaths, test_paths_clear)

/* Writes a case and its companions under the new folder `root`, and fills in `paths`. */
gboolean test_layout_write(const TestLayout *self, const Case *test_case, const char *root,
                           TestPaths *paths, GCancellable *cancellable, GError **error);

/* See large_files_notice_writes(). */
guint64 test_layout_notice_writes(TestLayout *self);

/* Tells the user of companions that the commands do not get. */
void test_layout_remark(const TestLayout *self, Judgement *judgement);
