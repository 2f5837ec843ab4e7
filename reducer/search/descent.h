/* One descent of the search: from a failing case down to one that no proposed edit makes smaller.
 */
#pragma once

#include "reducer/search/search.h"

/* Shrinks `best` and adds to `counts`, as search_run() does. Appends each kept step to `changes`.
 * Only if `watchful` does it run the best case again, and begin with the settings' hazards. */
gboolean descend(const SearchSettings *settings, gboolean watchful, InterestingCase *best,
                 GPtrArray *changes, TestCounts *counts, Ending *ending, GError **error);
