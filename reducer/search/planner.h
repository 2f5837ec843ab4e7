/* Chooses which edits of the pool to test together next. Each function returns an array that owns
 * its entries, and is empty if there is nothing to test. */
#pragma once

#include "reducer/search/pool.h"

/* The open edits that promise to remove the most. `running` holds the entry array of each test
 * under way; what those would remove is worth less, since it matters only if they fail. With more
 * `workers` each takes less, so that more of them win, and the winners are merged. */
GPtrArray *plan_test(const Pool *pool, const GPtrArray *running, guint workers);

/* All proven edits that do not conflict. */
GPtrArray *plan_merge(const Pool *pool);

/* The `count` open edits that are likeliest to be tested soon, of those not known to compile. */
GPtrArray *plan_vetting(const Pool *pool, guint count);
