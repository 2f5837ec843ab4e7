/* An oracle around an oracle, for one that cannot be trusted with a single run. When the machinery
 * fails it waits and asks again. When the failure comes and goes, it repeats each test until a
 * sequential probability ratio test tells "as often as the input" from "half as often". */
#pragma once

#include "reducer/search/attempt.h"

/* What is known of how reliably the input fails. All zeros stand for "always". */
typedef struct {
  guint32 runs, failures;
  guint32 rollbacks; /* how often a kept case proved less reliable; each makes tests stricter */
} FailureRate;

static inline gboolean failure_rate_is_flaky(const FailureRate *self) {
  return self->failures < self->runs;
}

/* How many runs must miss before a failure counts as gone. One as frequent as the input's slips
 * through them one time in a thousand. */
guint failure_rate_runs_to_clear(const FailureRate *self);

typedef struct {
  Oracle oracle; /* its `extra_calls` counts all runs but the first of each test */
  Oracle *inner;
  double patience; /* in seconds */
  guint workers;
  void (*say)(const char *text);
  FailureRate failure_rate; /* changed only while no test runs */
} RetryingOracle;

/* Borrows `inner`, which must have examined its input. Needs no freeing. */
RetryingOracle retrying_oracle_for(Oracle *inner, double patience, guint workers,
                                   void (*say)(const char *text));

/* Runs a case that is thought to fail like `goal` several times, side by side, and adds to
 * `failures` how often it did. */
gboolean retrying_oracle_count(RetryingOracle *self, const Case *subject, Judgement *goal,
                               guint runs, guint *failures, GCancellable *cancellable,
                               GError **error);

/* Sets `holds` to whether such a case fails as reliably as the input, by a test that errs less
 * often than that of a candidate. If the input is steady, it must fail in each of `runs`. */
gboolean retrying_oracle_check(RetryingOracle *self, const Case *subject, Judgement *goal,
                               guint runs, gboolean *holds, GCancellable *cancellable,
                               GError **error);
