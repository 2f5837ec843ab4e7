/* Reads the user's files into a case. Nothing here writes. */
#pragma once

#include "driver/options.h"

typedef struct {
  Case *test_case;
  Source *launch; /* from --launch or the notes, or NULL; with a script the case itself has none */
  char *folder;   /* absolute; the names of the sources start from here */
} Input;

/* Also adds the options in the main file's notes to `options`. For the built-in oracle the case
 * gets the headers beside the main file that it includes, and loses its notes. Fails with
 * ERROR_INPUT, also past a limit or for a marker without its partner; see docs/input.md. */
Input *input_load(Options *options, GError **error);
void input_free(Input *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)
