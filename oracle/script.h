/* The script oracle. The script runs as under C-Reduce, in a fresh folder that holds the candidate
 * under its original names, and exit status 0 means that the candidate still fails. */
#pragma once

#include "oracle/oracle.h"

typedef struct {
  const char *path; /* as the user gave it */
  gboolean guards;  /* whether to turn away candidates that add undefined behavior */
  Source *launch;   /* what the run-time guards run, or NULL */
} Script;

/* Borrows the script and the settings. `input` tells the language. Fails with ERROR_INPUT if the
 * script cannot be run; so does examine(), if the script accepts empty files. */
Oracle *script_oracle_new(const Script *script, const OracleSettings *settings, const Case *input,
                          GError **error);
