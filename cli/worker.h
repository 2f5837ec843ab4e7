/* `cureduce worker node`: what srun starts. It is the other end of driver/slurm.h. */
#pragma once

#include <gio/gio.h>

/* Returns when the head has gone, or it is cancelled. */
int worker_run(GCancellable *cancellable);
