/* The bug report, at the end of a reduction or as `cureduce report`. */
#pragma once

#include "driver/task.h"
#include "reducer/store/record.h"

/* report_write() with the task's oracle and options. */
char *report_make(const Task *task, RetryingOracle *retrying, const RunRecord *record,
                  const Judgement *judgement, const char *folder, const char *shown,
                  GCancellable *cancellable, GError **error);

/* Writes it with the task's live oracle, unless the user wants none; in a hurry, if the run was
 * stopped. A report that cannot be made is only a warning. `judgement` is that of the best case, or
 * NULL if the machinery is down. */
void report_after_reduction(const Task *task, RetryingOracle *retrying, const RunRecord *record,
                            const Judgement *judgement, const char *folder);

/* Sets the oracle of a result folder up again, in the working directory of its run. */
gboolean report_again(const Options *options, GCancellable *cancellable, GError **error);
