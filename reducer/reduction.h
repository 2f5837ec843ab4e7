/* A reduction: one run of cureduce on a result folder. It resumes from what is stored, searches,
 * rolls back if the best case proves unreliable, and formats the result. Whatever happens, the
 * store has a case that was seen to be interesting. */
#pragma once

#include "reducer/search/settings.h"
#include "reducer/store/store.h"

typedef struct {
  SearchSettings search; /* the reduction sets `cache`, `removal_risks`, `report` and `data` */
  const InterestingCase *input;
  guint input_calls;      /* the oracle calls that it took to see the input fail */
  gboolean input_missed;  /* some of those calls did not show the failure */
  gint64 started;         /* the monotonic time when this run began */
  const char *conditions; /* stored rejections are reused only while this text is the same: it has
                             all that they depend on and Identity lacks */
  Store *store;
  /* Called after each kept step, and several times a second. */
  void (*show)(const Checkpoint *checkpoint, const char *pass, gpointer data);
  gpointer data;
} ReductionSettings;

/* Fills in `checkpoint`, and `best`, its case with a judgement. Cancelling is not an error. */
gboolean reduction_run(const ReductionSettings *settings, Checkpoint *checkpoint,
                       InterestingCase *best, GError **error);
