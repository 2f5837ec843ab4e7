/* Writing a task's bug report (report/report.h): at the end of a reduction, or later from its
 * result folder. Each function returns the summary to print, which the caller frees, or NULL if no
 * report was written. */
#pragma once

#include "driver/reduce.h"

/* A reduction to report on. All is borrowed. */
typedef struct {
  const Task *task;
  const RunRecord *record;
  const Judgement *judgement; /* of the record's best case */
  /* If this is the built-in oracle's prediction for a script: the script's reduction. Else NULL. */
  const RunRecord *script_record;
} ReportedRun;

/* Calls report_write() with the task's oracle and options; with --slurm, on a worker. `shown` is
 * the name of `folder` in the summary. */
char *report_for_task(const ReportedRun *run, const char *folder, const char *shown,
                      GCancellable *cancellable, GError **error);

/* Replaces the old report of a saved result, unless --no-report is given. If the run was stopped
 * early, this gets only a few seconds. A report that cannot be written is not an error: stderr says
 * how to ask for it later. `predicted` is the built-in oracle's prediction for it, with its task;
 * it need not be saved. */
char *report_after_reduction(const Task *task, const ReduceResult *result,
                             const Task *predicted_task, const ReduceResult *predicted);

/* For `cureduce report`: sets up a result folder's oracle again, and writes its report. This
 * changes to the working directory of the reduction. `parse` reads the options that the folder
 * stores. */
char *report_again(const Options *options, OptionsParser *parse, GCancellable *cancellable,
                   GError **error);
