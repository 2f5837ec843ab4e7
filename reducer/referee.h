/* An oracle around an oracle, for one that cannot be trusted with a single run. When the machinery
 * fails it waits and asks again. When the failure comes and goes, it repeats each test until a
 * sequential probability ratio test tells "as often as the input" from "half as often". */
#pragma once

#include "reducer/attempt.h"

/* What is known of how reliably the input fails. All zeros stand for "always". */
typedef struct {
  guint32 runs, failures;
  guint32 setbacks; /* how often a kept case proved less reliable; each makes tests stricter */
} Steadiness;

static inline gboolean steadiness_is_flaky(const Steadiness *self) {
  return self->failures < self->runs;
}

/* How many runs must miss before a failure counts as gone. One as frequent as the input's slips
 * through them one time in a thousand. */
guint steadiness_runs_to_clear(const Steadiness *self);

typedef struct {
  Oracle oracle; /* its `extra_calls` counts all runs but the first of each test */
  Oracle *inner;
  double patience; /* in seconds */
  guint workers;
  void (*say)(const char *text);
  Steadiness steadiness; /* changed only while no test runs */
} Referee;

/* Borrows `inner`, which must have examined its input. Needs no freeing. */
Referee referee_for(Oracle *inner, double patience, guint workers, void (*say)(const char *text));

/* Runs a case that is thought to fail like `goal` several times, side by side, and adds to
 * `failures` how often it did. */
gboolean referee_count(Referee *self, const Case *subject, Judgement *goal, guint runs,
                       guint *failures, GCancellable *cancellable, GError **error);

/* Sets `holds` to whether such a case fails as reliably as the input, by a test that errs less
 * often than that of a candidate. If the input is steady, it must fail in each of `runs`. */
gboolean referee_check(Referee *self, const Case *subject, Judgement *goal, guint runs,
                       gboolean *holds, GCancellable *cancellable, GError **error);
