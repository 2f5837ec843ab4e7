/* Running srun: starts one worker as a Slurm job, or as a step of the job that we are in. srun is
 * the child of a *keeper*, a cureduce process that outlives the head even if that is killed, and
 * then ends the job. */
#pragma once

#include "oracle/slurm/channel.h"

typedef struct {
  GStrv options; /* the user's */
  guint workers; /* how many they ask for with -n or -N, or 0 */
} SrunPlan;

/* Splits the options as a shell would. Fails with ERROR_INPUT, also if there is no srun. */
gboolean srun_plan(SrunPlan *self, const char *options, GError **error);
void srun_plan_clear(SrunPlan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SrunPlan, srun_plan_clear)

typedef struct {
  Channel *channel;
  GPid keeper;
} Srun;

/* Asks for one task that runs `program worker node`, and returns at once. */
gboolean srun_start(Srun *self, const SrunPlan *plan, const char *program, GError **error);

/* Ends the job, and waits for that. A worker that is `running` gets a moment to clean up. Returns
 * the remaining stray text. `status` receives srun's exit status, as a shell would give it. */
char *srun_end(Srun *self, gboolean running, int *status);

/* Whether an srun that started no worker was cancelled by someone, rather than refused by Slurm. */
gboolean srun_was_cancelled(int status, const char *text);

/* The keeper's main function: runs `command`, an srun that makes the job `name`, and exits with its
 * status. */
G_NORETURN void srun_keeper_main(const char *name, char **command);
