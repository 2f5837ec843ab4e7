/* The planner: chooses which edits of the pool to test together next. As in probabilistic delta
 * debugging (ProbDD), it greedily builds the set with the largest expected gain: the tokens that it
 * removes, times the chance that it is interesting (reducer/search/risk_model.h).
 *
 * For example, there is one worker, and ten statements that each have 10 tokens and a risk of 0.4:
 *
 *   statements removed    1      2      3      4
 *   chance               67%    45%    30%    20%
 *   expected gain        6.70   8.99   9.04   8.08
 *
 * So the test removes three. If it is uninteresting their risks rise to 0.57, and the next test
 * takes three of the others. No chunk size is ever halved: sizes follow from the risks.
 *
 * Each function returns an array that owns its entries, and is empty if there is nothing to
 * test. */
#pragma once

#include "reducer/search/pool.h"

/* The open edits that promise to remove the most. `running` holds the entry array of each test
 * under way; what those would remove is worth less, since it is left only if they are
 * uninteresting. With more `workers` each test takes less, so that more are interesting, and those
 * are merged. */
GPtrArray *plan_test(const Pool *pool, const GPtrArray *running, guint workers);

/* All ENTRY_INTERESTING edits that do not conflict. */
GPtrArray *plan_merge(const Pool *pool);

/* The `count` open edits that are likeliest to be tested soon, of those that have not passed the
 * precheck yet. */
GPtrArray *plan_precheck(const Pool *pool, guint count);
