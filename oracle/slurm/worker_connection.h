/* The life of one worker as the head sees it, from srun to the loss. For one thread, except that
 * any may send through its channel. */
#pragma once

#include "oracle/slurm/srun.h"

typedef struct {
  const SrunPlan *plan;
  const char *program;
  const char *dialect;
  double start_seconds;  /* that it may take to be scheduled and to say hello */
  double silent_seconds; /* after which it counts as hung */
  gboolean talkative;    /* until its first answer, what it and srun print is shown */
  GCancellable *ending;
} WorkerConnectionTerms;

typedef struct {
  WorkerConnectionTerms terms;
  Srun srun;
  char *node; /* once it has said hello */
  guint slots;
} WorkerConnection;

/* Starts a worker, and waits for its hello. Fails with ERROR_TIMEOUT if none comes, and with
 * ERROR_INPUT for another build of cureduce. */
gboolean worker_connection_start(WorkerConnection *self, const WorkerConnectionTerms *terms,
                                 GError **error);

/* Its next MESSAGE_ANSWER or MESSAGE_FAILURE. Fails if it is lost. */
Message *worker_connection_receive(WorkerConnection *self, GError **error);

/* Ends the job, started or not, and adds to the `cause` of that what srun has to say. It becomes
 * ERROR_INPUT if srun was refused. */
void worker_connection_end(WorkerConnection *self, GError **cause);
