/* What a reduction does when its best case did not fail in a repeat. The machinery may be down, the
 * failure may come and go, or a step may have made it rarer; repeating the input tells which. */
#pragma once

#include "reducer/search/retrying_oracle.h"

/* How often a rejected case is tried before it counts as not failing. That finds a failure that
 * shows in 3 of 10 runs, but for one time in a thousand. */
enum { ROLLBACK_TRIES = 20 };

/* Waits until the input fails, and measures the retrying oracle's steadiness on it. Fails with
 * ERROR_MACHINERY if it no longer does. */
gboolean rollback_measure(RetryingOracle *retrying, const InterestingCase *input,
                          GCancellable *cancellable, GError **error);

/* `cases` go from the input to the best. Sets `index` to the last that fails as reliably as the
 * input. */
gboolean rollback_find(RetryingOracle *retrying, const InterestingCase *input,
                       const GPtrArray *cases, guint *index, GCancellable *cancellable,
                       GError **error);
