/* The bug report, at the end of a reduction or as `cureduce report`. */
#pragma once

#include "cli/task.h"
#include "reducer/record.h"

/* Writes it with the task's live oracle, unless the user wants none or has stopped the run. A
 * report that cannot be made is only a warning. `judgement` is that of the best case. */
void report_after_reduction(const Task *task, const Record *record, const Judgement *judgement,
                            const char *folder);

/* Sets the oracle of a result folder up again, in the working directory of its run. */
gboolean report_again(const Options *options, GCancellable *cancellable, GError **error);
