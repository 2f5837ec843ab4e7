/* cureduce's exit statuses. EXIT_SUCCESS means that a failure was shown or reduced, and a run that
 * a signal stops exits with 128 plus that signal. */
#pragma once

#include <stdlib.h>

enum {
  EXIT_NO_FAILURE = 1, /* the input shows no failure */
  EXIT_BAD_INPUT = 2,  /* the options or the files are wrong */
  EXIT_MACHINERY = 3,  /* the machine, or a part of cureduce, failed */
  EXIT_UNCHECKED = 4,  /* no failure was seen, but not all was checked */
};
