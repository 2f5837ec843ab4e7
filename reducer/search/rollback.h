/* Rollback: what a reduction does when its best case was not interesting in a rerun. The machinery
 * may be down, the failure may be flaky, or a kept step may have made it rarer. Repeating the input
 * tells which. */
#pragma once

#include "reducer/search/retrying_oracle.h"

/* How often an input is tried before it counts as not failing. A failure that shows in 3 of 10 runs
 * is then missed one time in a thousand. */
enum { ROLLBACK_TRIES = 20 };

/* Waits until the input shows the failure, and measures how often it does into the oracle's
 * `failure_rate`. Fails with ERROR_MACHINERY if it no longer does, or too seldom. */
gboolean rollback_measure(RetryingOracle *retrying, const InterestingCase *input,
                          GCancellable *cancellable, GError **error);

/* `cases` go from the input to the best. Sets `index` to the last that shows the failure as often
 * as the input. */
gboolean rollback_find(RetryingOracle *retrying, const InterestingCase *input,
                       const GPtrArray *cases, guint *index, GCancellable *cancellable,
                       GError **error);
