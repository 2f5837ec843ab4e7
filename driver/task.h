/* What both subcommands begin with: the input loaded, an oracle set up for it, and its verdict. */
#pragma once

#include "driver/input.h"
#include "driver/settings.h"
#include "oracle/builtin/toolchain.h"
#include "oracle/script/script.h"
#include "oracle/slurm/worker_pool.h"
#include "reducer/search/retrying_oracle.h"

enum { EXIT_NO_FAILURE = 1, EXIT_BAD_INPUT = 2, EXIT_MACHINERY = 3, EXIT_UNCHECKED = 4 };

typedef struct {
  Options *options;
  GCancellable *cancellable; /* `signalled`, or for a while one that also has a deadline */
  GCancellable *signalled;
  gint64 started;
  char *executable;
  Input *input;
  OracleSettings settings;
  Script script;
  char *also_folder;
  Toolchain *toolchain; /* of the built-in oracle, or NULL */
  Oracle *oracle;
  WorkerPool *worker_pool; /* with --slurm, or NULL */
  Case *test_case;         /* the input's case, with the launch that was derived for it, if any */
  Judgement *judgement;
  guint misses; /* runs of the input before that one, which showed no failure */
  /* Where a finding is in the user's files, if the subject is a cut of them; else no source. */
  struct {
    Source *source;
    guint line, other_line;
  } written;
} Task;

/* Loads the input. Borrows the options and the cancellable. */
Task *task_new(Options *options, GCancellable *cancellable, GError **error);

/* The same for an input that is loaded already, which it takes. */
Task *task_new_for(Input *input, Options *options, GCancellable *cancellable, GError **error);
void task_free(Task *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* Forgets the oracle and all that examining found, for another try. */
void task_reset(Task *self);

/* Sets up the oracle on this machine. With `guards_only`, no device is looked for. */
gboolean task_set_up_oracle(Task *self, gboolean guards_only, GError **error);

/* A retrying oracle around the oracle, once that has examined the input. */
RetryingOracle task_retrying_oracle(const Task *self);

/* Judges `subject` once more, after it was replaced. */
gboolean task_examine_subject(Task *self, GError **error);

/* The exit status that the input's verdict calls for. */
int task_status(const Task *self);
