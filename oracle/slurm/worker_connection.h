/* A worker connection: the head's link to one worker, from starting its srun until it is lost or
 * ended. It is for one thread, except that any thread may send through its channel. */
#pragma once

#include "oracle/slurm/srun.h"

typedef struct {
  const SrunPlan *plan;
  const char *program;
  const char *build_id;
  double start_seconds;  /* that it may take to be scheduled and to say hello */
  double silent_seconds; /* of silence, after which it counts as hung */
  gboolean shows_output; /* until its first answer, what it and srun print is shown */
  GCancellable *ending;
} WorkerConnectionSettings;

typedef struct {
  WorkerConnectionSettings settings;
  Srun srun;
  char *node; /* once it has said hello */
  guint slots;
} WorkerConnection;

/* Starts a worker, and waits for its hello. Fails with ERROR_TIMEOUT if none comes, and with
 * ERROR_INPUT for another build of cureduce. */
gboolean worker_connection_start(WorkerConnection *self, const WorkerConnectionSettings *settings,
                                 GError **error);

/* The worker's next MESSAGE_ANSWER or MESSAGE_FAILURE. Fails if the worker is lost. */
Message *worker_connection_receive(WorkerConnection *self, GError **error);

/* Ends the job, whether or not it started. `cause` is why, and gets the node's name and what srun
 * printed. It becomes ERROR_INPUT if Slurm refused the job. */
void worker_connection_end(WorkerConnection *self, GError **cause);
