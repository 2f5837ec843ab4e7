/* The worker pool: identical workers on other machines. Each gets a setup message, and then as many
 * requests at once as it has CPUs. One that is lost, is refused or keeps failing is replaced, and
 * its requests go to the others. Thread-safe. */
#pragma once

#include "oracle/slurm/srun.h"

typedef struct {
  SrunPlan plan;
  const char *program;
  double start_seconds;          /* for a worker to start; doubled for each in a row that is late */
  double silent_seconds;         /* before a worker counts as hung; all pauses scale with it */
  GCancellable *stopping;        /* once it is cancelled, no more workers are asked for */
  void (*say)(const char *text); /* tells the user, from any thread; or NULL */
} WorkerPoolSettings;

typedef struct WorkerPool WorkerPool;

/* Takes ownership of the plan, and borrows the rest. Starts nothing. */
WorkerPool *worker_pool_new(const WorkerPoolSettings *settings);

/* Ends all jobs, and waits for that. */
void worker_pool_free(WorkerPool *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkerPool, worker_pool_free)

/* Starts the first worker, and returns its answer to the setup message. `slots` receives its CPUs.
 * If it or its srun is refused, that fails at once, with ERROR_INPUT. */
Message *worker_pool_start(WorkerPool *self, const Message *setup, guint *slots,
                           GCancellable *cancellable, GError **error);

/* Keeps `count` workers from now on. New ones get this setup message, and are refused if it fails.
 */
void worker_pool_grow(WorkerPool *self, guint count, const Message *setup);

/* Sends a request to some worker, and returns the answer. A worker that takes more than `timeout`
 * seconds, unless that is 0, is replaced. If there is no worker, it waits for as long as one may
 * still come. */
Message *worker_pool_call(WorkerPool *self, const Message *request, double timeout,
                          GCancellable *cancellable, GError **error);

/* The same for the run's last request: all workers but one are ended first. Once it is cancelled,
 * that worker has a few seconds to answer with what it has. */
Message *worker_pool_call_last(WorkerPool *self, const Message *request, GCancellable *cancellable,
                               GError **error);

/* The same for a small request that is not worth waiting for: NULL unless a worker is there. */
Message *worker_pool_try(WorkerPool *self, const Message *request);
