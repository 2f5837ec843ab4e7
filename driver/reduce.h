/* Reducing a task: examines its input, opens or resumes its result folder, and runs the search. The
 * input's verdict and any warnings go to stderr. */
#pragma once

#include "driver/task.h"
#include "reducer/reduction.h"

/* The subfolder of a script's result in which the built-in oracle reduces the kernel, if it sees
 * the failure too; see driver/predict/prediction.h. */
#define PREDICTED_FOLDER "predicted"

typedef struct {
  gboolean is_saved; /* the result folder holds the best case; use the other members only if so */
  char *folder;
  char *notes; /* the options that the result's main file has as notes; NULL with a script */
  RunRecord record;
  InterestingCase best; /* all zeros if an error ended the search */
} ReduceResult;

void reduce_result_clear(ReduceResult *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReduceResult, reduce_result_clear)

/* Called after each kept step, and several times a second. `pass` names the latest pass. */
typedef void ReduceProgress(const Checkpoint *checkpoint, const char *pass, gpointer data);

typedef struct {
  ReduceProgress *progress;
  Shortcut *shortcut; /* or NULL */
  gpointer data;      /* for both */
} ReduceHooks;

/* Examines the input, unless the task has its judgement. Reduces until the search ends, --max-time
 * is up, or the task is cancelled. Fills in `result`, which starts as zeros; it may be saved even
 * after an error. Returns the exit status, but if `error` is set, the caller chooses that from the
 * error. */
int reduce_task(Task *task, const ReduceHooks *hooks, ReduceResult *result, GError **error);
