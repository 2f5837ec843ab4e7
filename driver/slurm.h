/* --slurm: all that needs a GPU or takes time happens on workers that srun starts. This process,
 * the head, runs the search and keeps the result folder. */
#pragma once

#include "driver/task.h"

/* examine_input() on the first worker. For a failure that is to be reduced, it then asks for the
 * other workers, and settles the number of jobs. */
gboolean slurm_examine(Task *task, GError **error);

/* report_write() on one worker, which reads the result folder. The others are let go. */
char *slurm_report(const Task *task, const Judgement *judgement, GCancellable *cancellable,
                   GError **error);
