/* An oracle whose calls are answered by workers, each of which has a real one. Its examine() is
 * only for the input that they were briefed on. */
#pragma once

#include "oracle/oracle.h"
#include "oracle/slurm/worker_pool.h"

/* Takes `local`, an oracle like the workers', for its parser. Borrows the worker pool. A test on a
 * worker that is well takes nowhere near `timeout` seconds. */
Oracle *remote_oracle_new(Oracle *local, WorkerPool *worker_pool, double timeout);
