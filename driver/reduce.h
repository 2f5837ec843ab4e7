/* Reducing a task: examines its input, opens or resumes its result folder, and runs the search. The
 * input's verdict and any warnings go to stderr. */
#pragma once

#include "driver/task.h"
#include "reducer/store/record.h"

typedef struct {
  gboolean is_saved; /* the result folder holds the best case; use the other members only if so */
  char *folder;
  char *notes; /* the options that the result's main file has as notes; NULL with a script */
  RunRecord record;
  InterestingCase best;    /* all zeros if an error ended the search */
  RetryingOracle retrying; /* as the search left it, for the report */
} ReduceResult;

void reduce_result_clear(ReduceResult *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReduceResult, reduce_result_clear)

/* Called after each kept step, and several times a second. `pass` names the latest pass. */
typedef void ReduceProgress(const Checkpoint *checkpoint, const char *pass, gpointer data);

/* Reduces until the search ends, --max-time is up, or the task is cancelled. Fills in `result`,
 * which starts as zeros; it may be saved even after an error. Returns the exit status, but if
 * `error` is set, the caller chooses that from the error. */
int reduce_task(Task *task, ReduceProgress *progress, gpointer data, ReduceResult *result,
                GError **error);
