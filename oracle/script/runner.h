/* Runner: runs the user's commands on a case, each in a fresh folder that holds the case
 * (oracle/script/layout.h), and within limits of time, memory and disk.
 *
 * It starts by measuring: the limits are those of the machine, it records what the runs take, and
 * only one thread at a time may use it. runner_derive_limits() ends that. */
#pragma once

#include "base/process.h"
#include "base/scratch.h"
#include "oracle/oracle.h"
#include "oracle/script/layout.h"

typedef struct Runner Runner;

/* Borrows all arguments. */
Runner *runner_new(const OracleSettings *settings, const Scratch *scratch, TestLayout *layout);
void runner_free(Runner *self);

/* Goes back to measuring. If a run has timed out since the last time, the next limit is longer. */
void runner_start_measuring(Runner *self);

/* Stops measuring, and derives the limits for candidates from the runs so far. */
void runner_derive_limits(Runner *self);

/* The folder of one test. All its runs have the same paths, so that their output can be
 * compared. */
typedef struct {
  Runner *runner;
  const Case *test_case;
  GCancellable *cancellable;
  const char *const *environment; /* more NAME=VALUE for its commands, or NULL */
  Folder *folder;                 /* made by the first run */
} TestFolder;

/* Removes the folder. */
void test_folder_clear(TestFolder *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestFolder, test_folder_clear)

typedef struct {
  int status;      /* the exit status, or minus the signal that ended it */
  char *stopped;   /* why we killed it, as in "did not end within 2 s"; or NULL */
  gboolean hung;   /* it was killed because it timed out */
  char *output;    /* the end of what it wrote, except what is in `printed` */
  GBytes *printed; /* all its standard output, if that was asked for */
} CommandResult;

void command_result_free(CommandResult *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommandResult, command_result_free)

/* Whether it exited with 0, within its limits. */
gboolean command_result_succeeded(const CommandResult *self);

/* Says how a command that did not succeed ended, as in "exits with 3". */
char *command_result_describe(const CommandResult *self);

/* Runs the command `words`, with the main file's path as its last argument. Fails if it is
 * cancelled, or with an error of the machine, such as a full disk. */
CommandResult *test_folder_run(TestFolder *self, const char *const *words, GError **error);

/* The same for a shell command. With `prints`, its standard output goes to `printed`. */
CommandResult *test_folder_run_shell(TestFolder *self, const char *command, gboolean prints,
                                     GError **error);
