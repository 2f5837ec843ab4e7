/* The worker's end of --slurm: `cureduce worker node`, which srun starts. It sets up the task that
 * the head (driver/slurm.h) sends, and then runs tests and writes the report for it. */
#pragma once

#include "driver/options.h"

/* Answers requests until the head has gone, or it is cancelled. `parse` reads the head's command
 * line. */
void slurm_worker_run(OptionsParser *parse, GCancellable *cancellable);
