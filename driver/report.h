/* Writing a task's bug report (report/report.h): at the end of a reduction, or later from its
 * result folder. Each function returns the summary to print, which the caller frees, or NULL if no
 * report was written. */
#pragma once

#include "driver/reduce.h"

/* Calls report_write() with the task's oracle and options; with --slurm, on a worker. `shown` is
 * the name of `folder` in the summary. */
char *report_for_task(const Task *task, RetryingOracle *retrying, const RunRecord *record,
                      const Judgement *judgement, const char *folder, const char *shown,
                      GCancellable *cancellable, GError **error);

/* Replaces the old report of a saved result, unless --no-report is given. If the run was stopped
 * early, this gets only a few seconds. A report that cannot be written is not an error: stderr says
 * how to ask for it later. */
char *report_after_reduction(const Task *task, ReduceResult *result);

/* For `cureduce report`: sets up a result folder's oracle again, and writes its report. This
 * changes to the working directory of the reduction. `parse` reads the options that the folder
 * stores. */
char *report_again(const Options *options, OptionsParser *parse, GCancellable *cancellable,
                   GError **error);
