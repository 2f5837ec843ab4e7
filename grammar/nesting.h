/* Limits on how deeply code may nest. libclang, and some code of ours, recurse once for each level;
 * threads get stacks with room for the limits, and deeper code is refused before it is parsed. */
#pragma once

#include "grammar/source.h"

enum {
  NESTING_BRACKETS = 1000,
  /* Of a syntax tree: each operator of a chain is one level, and each `else if` two. */
  NESTING_LEVELS = 20000,
};

/* Gives all threads that start afterwards a stack that is large enough. For the start of main(),
 * while there is one thread. */
void nesting_reserve_stacks(void);

/* Fails with ERROR_INPUT if sources in a language that we know are past a limit. Macros are not
 * expanded. */
gboolean nesting_check(const GPtrArray *sources, GError **error);
