/* Case files: many small kernels in one file. Each begins with a line `//// TITLE`. */
#pragma once

#include <glib.h>

/* Returns the title and then the text of each case, in one list. `path` is relative to the
 * project's root. */
GStrv case_file_read(const char *path);

/* Fails unless a finding at `line` with `message` is the one that the text marks with `// here`,
 * or with `// here: PART OF THE MESSAGE`. A text without a mark allows any. */
void case_file_assert_mark(const char *text, guint line, const char *message);

/* Fails unless `part` is in `text`. */
void assert_contains(const char *text, const char *part);
