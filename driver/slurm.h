/* --slurm: all that needs a GPU or takes time happens on workers that srun starts. This process,
 * the head, runs the search and keeps the result folder. */
#pragma once

#include "driver/task.h"

/* Runs examine_input() on the first worker. For a failure that is to be reduced, it then asks for
 * the other workers, and sets the number of jobs. */
gboolean slurm_examine(Task *task, GError **error);

/* Runs report_write() on one worker, which reads the result folder, and returns its summary. The
 * other workers are released. */
char *slurm_report(const Task *task, const Judgement *judgement, GCancellable *cancellable,
                   GError **error);
