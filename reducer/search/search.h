/* The search: shrinks an interesting case until no edit that any pass proposes makes it smaller. It
 * knows nothing of CUDA.
 *
 * The method is greedy descent (reducer/search/descent.h), whose tests are chosen by probabilistic
 * delta debugging (reducer/search/planner.h). To leave a local minimum it uses iterated local
 * search: a *detour* is an edit that may grow the case, such as expanding a macro, inlining a
 * function or unrolling a loop, with a whole descent from there. The two count as one step, which
 * is kept only if it ends lower than it began.
 *
 * For example, where the failure needs `b` to be doubled:
 *
 *   a = 1; for (i = 0; i < 2; i++) b *= i + 1;    the input
 *   for (i = 0; i < 2; i++) b *= i + 1;           the descent ends: no single edit is interesting
 *   i = 0; b *= i + 1; i++; b *= i + 1;           a detour unrolls the loop, and is interesting
 *   b *= 2;                                       its descent ends lower, so the step is kept
 *
 * These invariants are asserted:
 *
 * - Each kept step lowers the measure (reducer/edit/measure.h), so the search ends.
 * - The best case has the tokens of a candidate that the oracle found interesting.
 * - There is one Change for each version of the best case.
 * - When a descent finishes, each edit in its pool has been rejected, alone, on the best case. */
#pragma once

#include "reducer/search/settings.h"

/* Shrinks `best` in place, and adds to `counts`. Fails if the oracle's machinery does; `best` is
 * interesting even then. Set G_MESSAGES_DEBUG=search to see each test, and =kept for the pass of
 * each edit that is kept. */
gboolean search_run(const SearchSettings *settings, InterestingCase *best, TestCounts *counts,
                    Ending *ending, GError **error);
