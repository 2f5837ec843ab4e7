/* The retrying oracle: wraps an oracle whose single runs cannot be trusted. When the machinery
 * fails, it waits and asks again, unless it fails only on one candidate, as when that gets its
 * compiler killed for memory: the candidate is then rejected. When the failure is flaky, it repeats
 * each test until Wald's sequential probability ratio test tells "fails as often as the input" from
 * "half as often". */
#pragma once

#include "oracle/oracle.h"
#include "reducer/edit/interesting_case.h"

/* How often the input has shown the failure. All zeros stand for "always". */
typedef struct {
  guint32 runs, failures;
  guint32 rollbacks; /* how often a kept case proved less reliable; each makes tests stricter */
} FailureRate;

static inline gboolean failure_rate_is_flaky(const FailureRate *self) {
  return self->failures < self->runs;
}

/* How many runs without the failure show that it is gone. One that is as frequent as the input's is
 * missed by that many one time in a thousand. */
guint failure_rate_runs_to_clear(const FailureRate *self);

typedef struct {
  Oracle oracle; /* its `extra_calls` counts all runs but the first of each test */
  Oracle *inner;
  double patience; /* how many seconds to wait for failed machinery */
  guint workers;
  void (*say)(const char *text); /* tells the user */
  FailureRate failure_rate;      /* changed only while no test runs */
  /* Shows whether the machinery works; borrowed. While it is NULL, no candidate is blamed. */
  const InterestingCase *input;
} RetryingOracle;

/* Borrows `inner`, which must have examined its input. Needs no freeing. */
RetryingOracle retrying_oracle_for(Oracle *inner, double patience, guint workers,
                                   void (*say)(const char *text));

/* Runs a case `runs` times, side by side, and adds to `failures` how often it showed the failure
 * `goal`, at any line. */
gboolean retrying_oracle_count(RetryingOracle *self, const Case *test_case, Judgement *goal,
                               guint runs, guint *failures, GCancellable *cancellable,
                               GError **error);

/* Sets `reliable` to whether a case shows the failure `goal` as often as the input does. If that is
 * flaky, this test errs less often than that of a candidate. If not, the case must show it in each
 * of `runs`. */
gboolean retrying_oracle_check(RetryingOracle *self, const Case *test_case, Judgement *goal,
                               guint runs, gboolean *reliable, GCancellable *cancellable,
                               GError **error);
