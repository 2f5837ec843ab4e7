/* One run on a result folder: it resumes, searches, retreats where the best case proves unreliable,
 * and indents the result. Whatever happens, the store has a case that was seen to fail. */
#pragma once

#include "reducer/store/store.h"

typedef struct {
  SearchSettings search; /* but for `cache`, `removal_risks`, `report` and `data` */
  const InterestingCase *input;
  guint input_calls;      /* that it took to see the input fail */
  gboolean input_missed;  /* not all of them did */
  gint64 started;         /* the monotonic time when this run began */
  const char *conditions; /* all that a rejection depends on, and the store's identity lacks */
  Store *store;
  /* Called after each kept step, and several times a second. */
  void (*show)(const Checkpoint *checkpoint, const char *pass, gpointer data);
  gpointer data;
} ReductionSettings;

/* Fills in `checkpoint`, and `best`, its case with a judgement. Cancelling is not an error. */
gboolean reduction_run(const ReductionSettings *settings, Checkpoint *checkpoint,
                       InterestingCase *best, GError **error);
