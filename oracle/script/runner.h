/* Runs the user's commands on a case, each in a fresh folder that holds the case under its original
 * names, and within limits of time, memory and disk. Until runner_settle(), one thread at a time
 * may use it: the limits are then those of the machine, and it notes what the runs take. */
#pragma once

#include "base/process.h"
#include "base/scratch.h"
#include "oracle/oracle.h"

typedef struct Runner Runner;

/* Borrows the settings and the scratch. `alias`, or NULL, is a relative path under which the
 * commands are to find the case's folder as well. */
Runner *runner_new(const OracleSettings *settings, const Scratch *scratch, const char *alias);
void runner_free(Runner *self);

/* Goes back to noting what runs take. If one has run out of time, the next limit is wider. */
void runner_unsettle(Runner *self);

/* Derives the limits for candidates from the runs so far. */
void runner_settle(Runner *self);

/* The runs of one test. They have the same paths, so that what they print can be compared. */
typedef struct {
  Runner *runner;
  const Case *test_case;
  GCancellable *cancellable;
  Folder *folder; /* made by the first run */
} TestFolder;

void test_folder_clear(TestFolder *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestFolder, test_folder_clear)

typedef struct {
  int status;      /* the exit status, or minus the signal that ended it */
  char *stopped;   /* why we killed it, as in "did not end within 2 s"; or NULL */
  gboolean hung;   /* that was for its time */
  char *output;    /* the end of what it wrote, but for `printed` */
  GBytes *printed; /* all its standard output, if that was asked for */
} CommandResult;

void command_result_free(CommandResult *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommandResult, command_result_free)

gboolean command_result_succeeded(const CommandResult *self);

/* How one that did not succeed ended, as in "exits with 3". */
char *command_result_describe(const CommandResult *self);

/* Runs `words` with the main file's path as one more. Fails if it is cancelled or the machinery
 * does, which includes a full disk. */
CommandResult *test_folder_run(TestFolder *self, const char *const *words, GError **error);

/* The same for a command of the shell. With `prints`, its standard output is kept apart. */
CommandResult *test_folder_run_shell(TestFolder *self, const char *command, gboolean prints,
                                     GError **error);
