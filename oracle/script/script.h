/* The script oracle: the user's own commands decide. They are a script, which runs as under
 * C-Reduce and exits with 0 if the candidate is interesting, or a good and a bad command
 * (oracle/script/command_pair.h). */
#pragma once

#include "oracle/companions.h"
#include "oracle/oracle.h"

typedef struct {
  /* One of these three is given. */
  const char *path;    /* of a script, as the user gave it */
  const char *command; /* for the shell, in place of a script */
  const char *good, *bad;

  char **guard_commands;  /* from --guard: each must succeed on an interesting case; or NULL */
  gboolean guards;        /* whether to reject candidates that add undefined behavior */
  Source *launch;         /* what the run-time guards run, or NULL */
  const char *folder;     /* where the input's files are */
  Companions *companions; /* or NULL */

  /* --also-interesting: a candidate on which the script or the bad command exits with `also_status`
   * is saved under `also_folder`. */
  int also_status; /* or 0 */
  const char *also_folder;
} Script;

/* Returns the script's text, followed by all commands. */
char *script_text(const Script *self);

/* Splits such a text into words, without the shell's quotes and operators. Some are empty. */
GStrv script_words(const char *text);

/* Borrows the script and the settings. `input` tells the language. Fails with ERROR_INPUT if the
 * script cannot be run; so does examine(), if it accepts empty files. */
Oracle *script_oracle_new(const Script *script, const OracleSettings *settings, const Case *input,
                          GError **error);

/* The rest is for an oracle that is built around this one. `environment` is more NAME=VALUE for the
 * commands, or NULL. */

/* The first half of examine(): judges the input, and sets the limits of later runs by it. */
Judgement *script_oracle_examine_input(Oracle *oracle, const Case *input,
                                       const char *const *environment, GCancellable *cancellable,
                                       GError **error);

/* The second half, for an input that is interesting. It may add remarks to the judgement, and may
 * run at the same time as script_oracle_run(). */
gboolean script_oracle_learn(Oracle *oracle, const Case *input, Judgement *judgement,
                             GCancellable *cancellable, GError **error);

/* Runs the script, or the good and the bad command, on any case: with no precheck, no guards and no
 * --guard commands. The verdict is `agree` if they see no failure. */
Judgement *script_oracle_run(Oracle *oracle, const Case *test_case, const char *const *environment,
                             GCancellable *cancellable, GError **error);
