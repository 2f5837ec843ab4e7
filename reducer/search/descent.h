/* One descent of the search: from an interesting case down to one that no proposed edit makes
 * smaller. The caller's thread owns all state, and hands jobs to worker threads.
 *
 * Tests are speculative, and nothing waits for a round to end: each worker that comes free gets the
 * most promising test on the best case so far. When several tests are interesting, the first is
 * kept and the edits of the others wait in the pool as ENTRY_INTERESTING. A *merge* then tests all
 * of those together. Each merge includes the one before, so a merge that returns after its
 * predecessor was kept is still a test of the best case plus edits.
 *
 * For example, four workers test the edits A, B, C and D, and all but C are interesting. A returns
 * first, and is kept. B was tested without A, so a merge tests A+B. While that runs D returns, and
 * another merge tests A+B+D. If the first is kept, the second still applies; if the second returns
 * first, the other is cancelled. */
#pragma once

#include "reducer/search/settings.h"

typedef enum {
  DESCENT_MAIN, /* begins with the settings' removal risks, and reruns the best case now and then */
  DESCENT_DETOUR, /* does neither */
} DescentKind;

/* Shrinks `best` and adds to `counts`, as search_run() does. Appends each kept step to `changes`.
 */
gboolean descend(const SearchSettings *settings, DescentKind kind, InterestingCase *best,
                 GPtrArray *changes, TestCounts *counts, Ending *ending, GError **error);
