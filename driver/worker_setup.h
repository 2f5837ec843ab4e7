/* The setup message, which tells a Slurm worker how to set up the head's task, and its answer. The
 * input travels with it, so the user's files may change while a run lasts. */
#pragma once

#include "driver/task.h"
#include "oracle/slurm/message.h"

/* What must be the same wherever a test runs; NULL for any. */
typedef struct {
  char *toolkit, *gpu;
} WorkerEnvironment;

void worker_environment_clear(WorkerEnvironment *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerEnvironment, worker_environment_clear)

/* Names the NVRTC libraries that a task compiles with, with their full versions. */
char *worker_environment_name_toolkit(const Task *task);

/* Returns the setup message. Before the task has a judgement, it is for the first worker, which
 * examines the input. Later workers get the resulting test case, and must find the same failure. */
Message *worker_setup_new(const Task *task, const WorkerEnvironment *wanted);

typedef struct {
  Options *options;
  Task *task;
  WorkerEnvironment wanted;
  Judgement *goal; /* NULL for the first worker */
} WorkerSetup;

/* Reads a setup message into `self`, and changes to the head's current folder. The task has no
 * oracle yet, and runs `jobs` tests at once. */
gboolean worker_setup_read(WorkerSetup *self, const Message *message, OptionsParser *parse,
                           guint jobs, GCancellable *cancellable, GError **error);
void worker_setup_clear(WorkerSetup *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerSetup, worker_setup_clear)

/* Returns a worker's answer: its environment, and the state of its task after examining. */
Message *worker_setup_answer(const Task *task, const WorkerEnvironment *environment);

/* Copies a worker's answer into the head's task, which must have an oracle, and into
 * `environment`. */
gboolean worker_setup_adopt(Task *task, const Message *answer, WorkerEnvironment *environment,
                            GError **error);
