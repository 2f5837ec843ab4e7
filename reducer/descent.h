/* One descent of the search: from a failing case down to one that no proposed edit makes smaller.
 */
#pragma once

#include "reducer/search.h"

/* Shrinks `best` and adds to `tally`, as search_run() does. Appends each kept step to `changes`.
 * Only if `watchful` does it run the best case again, and begin with the settings' hazards. */
gboolean descend(const SearchSettings *settings, gboolean watchful, Witness *best,
                 GPtrArray *changes, Tally *tally, Ending *ending, GError **error);
