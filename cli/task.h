/* What both subcommands begin with: the input loaded, an oracle set up for it, and its verdict. */
#pragma once

#include "cli/input.h"
#include "cli/settings.h"
#include "oracle/cluster/crew.h"
#include "oracle/lab.h"
#include "oracle/script.h"
#include "reducer/referee.h"

enum { EXIT_NO_FAILURE = 1, EXIT_BAD_INPUT = 2, EXIT_MACHINERY = 3, EXIT_UNCHECKED = 4 };

typedef struct {
  Options *options;
  GCancellable *cancellable; /* `signalled`, or for a while one that also has a deadline */
  GCancellable *signalled;
  gint64 started;
  char *program;
  Input *input;
  OracleSettings settings;
  Script script;
  char *also_folder;
  Lab *lab; /* of the built-in oracle, or NULL */
  Oracle *oracle;
  Crew *crew;    /* with --slurm, or NULL */
  Case *subject; /* the input's case, with the launch that was derived for it, if any */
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

/* Sets up the oracle on this machine. With `guards_only`, no device is looked for. */
gboolean task_equip(Task *self, gboolean guards_only, GError **error);

/* Sets up the oracle unless that is done, and fills in `subject` and `judgement`. */
gboolean task_examine(Task *self, GError **error);

/* The same, but it tries again where the machinery fails, and where no failure shows, as it may be
 * flaky. */
gboolean task_examine_patiently(Task *self, GError **error);

/* A referee around the oracle, once that has examined the input. */
Referee task_referee(const Task *self);

/* Judges `subject` once more, after it was replaced. */
gboolean task_examine_subject(Task *self, GError **error);

/* The exit status that the input's verdict calls for. */
int task_status(const Task *self);
