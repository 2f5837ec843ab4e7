/* How deeply code may nest. libclang, and some code of ours, recurse once for each level; threads
 * get stacks with room for the limits, and code past them is refused before any of that sees it. */
#pragma once

#include "grammar/source.h"

enum {
  NESTING_BRACKETS = 1000,
  NESTING_LEVELS =
      20000, /* of a syntax tree: each operator of a chain is one, each `else if` two */
};

/* Gives all threads that start afterwards such a stack, and makes libclang use it in place of a
 * smaller one of its own. For the start of main(), while there is one thread. */
void nesting_reserve_stacks(void);

/* Fails with ERROR_INPUT if sources in a language that we know are past a limit. Macros are not
 * expanded. */
gboolean nesting_check(const GPtrArray *sources, GError **error);
