/* The oracle of the user's own commands: a script, which runs as under C-Reduce and exits with 0
 * while the candidate still fails, or a good and a bad command (oracle/script/command_pair.h). */
#pragma once

#include "oracle/oracle.h"

typedef struct {
  /* One of these three is given. */
  const char *path;    /* of a script, as the user gave it */
  const char *command; /* for the shell, in place of a script */
  const char *good, *bad;

  char **conditions;  /* commands that must succeed on all that is kept; or NULL */
  gboolean guards;    /* whether to turn away candidates that add undefined behavior */
  Source *launch;     /* what the run-time guards run, or NULL */
  const char *folder; /* where the input's files are */

  /* A candidate for which the script or the bad command exits with this is saved below that. */
  int also_status; /* or 0 */
  const char *also_folder;
} Script;

/* The script's text and all commands. */
char *script_text(const Script *self);

/* The words of such a text, without the shell's quotes and operators. Some are empty. */
GStrv script_words(const char *text);

/* Borrows the script and the settings. `input` tells the language. Fails with ERROR_INPUT if the
 * script cannot be run; so does examine(), if it accepts empty files. */
Oracle *script_oracle_new(const Script *script, const OracleSettings *settings, const Case *input,
                          GError **error);
