/* The remote oracle: forwards each call to a worker, which has a real oracle. Its examine() works
 * only for the input in the workers' setup message. */
#pragma once

#include "oracle/oracle.h"
#include "oracle/slurm/worker_pool.h"

/* Takes ownership of `local`, an oracle like the workers', for its parser. Borrows the worker pool.
 * A worker that takes more than `timeout` seconds for a call counts as hung, so that must be far
 * more than a test needs. */
Oracle *remote_oracle_new(Oracle *local, WorkerPool *worker_pool, double timeout);
