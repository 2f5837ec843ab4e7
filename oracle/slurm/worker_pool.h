/* Workers on other machines, all alike. Each gets a setup message, and then as many requests at
 * once as it has CPUs. One that is lost, refused or keeps failing is replaced, and its requests go
 * to the others. Thread-safe. */
#pragma once

#include "oracle/slurm/srun.h"

typedef struct {
  SrunPlan plan;
  const char *program;
  double start_seconds;   /* see ShiftTerms; doubled for each srun in a row that takes longer */
  double silent_seconds;  /* see ShiftTerms; also sets the pace of all retries */
  GCancellable *stopping; /* once it is cancelled, no more workers are asked for */
  void (*say)(const char *text); /* tells the user, from any thread; or NULL */
} WorkerPoolSettings;

typedef struct WorkerPool WorkerPool;

/* Takes the plan, and borrows the rest. Starts nothing. */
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

/* The answer of some worker. One that takes more than `timeout` seconds, unless that is 0, is lost.
 * It waits for as long as a worker may still come. */
Message *worker_pool_call(WorkerPool *self, const Message *request, double timeout,
                          GCancellable *cancellable, GError **error);

/* The same for the last request, so all workers go but one. When it is cancelled, that has a few
 * seconds to answer with what it has. */
Message *worker_pool_call_last(WorkerPool *self, const Message *request, GCancellable *cancellable,
                               GError **error);

/* The same for a small request that is not worth waiting for: NULL unless a worker is there. */
Message *worker_pool_try(WorkerPool *self, const Message *request);
