/* What a worker on another machine is told in order to set up the same task, and what it answers.
 * The input travels with it, so the user's files may change while a run lasts. */
#pragma once

#include "driver/task.h"
#include "oracle/slurm/message.h"

/* What must be the same wherever a test runs; NULL for any. */
typedef struct {
  char *toolkit, *gpu;
} WorkerEnvironment;

void worker_environment_clear(WorkerEnvironment *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerEnvironment, worker_environment_clear)

/* The libraries that a task compiles with, by their full versions. */
char *worker_environment_name_toolkit(const Task *task);

/* For the first worker, before the task has a judgement: it is to examine the input. Later ones get
 * the subject that came of that, and must find the same failure in it. */
Message *worker_setup_new(const Task *task, const WorkerEnvironment *wanted);

typedef struct {
  Options *options;
  Task *task;
  WorkerEnvironment wanted;
  Judgement *goal; /* NULL for the first worker */
} WorkerSetup;

/* Also goes to the head's current folder. The task has no oracle yet, and runs `jobs` tests at
 * once.
 */
gboolean worker_setup_read(WorkerSetup *self, const Message *message, OptionsParser *parse,
                           guint jobs, GCancellable *cancellable, GError **error);
void worker_setup_clear(WorkerSetup *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerSetup, worker_setup_clear)

/* What a worker has, and what examining has made of its task. */
Message *worker_setup_answer(const Task *task, const WorkerEnvironment *environment);

/* Makes the head's task, which has an oracle, like the worker's. */
gboolean worker_setup_adopt(Task *task, const Message *answer, WorkerEnvironment *environment,
                            GError **error);
