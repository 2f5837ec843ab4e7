/* Mutants of a line: small changes of the kind that undoes a slip, such as `<=` for `<`. Slices
 * cannot tell apart the lines that feed the same values, but a mutant that makes all values right
 * does (mutation-based fault localization; Papadakis and Le Traon, 2015). */
#pragma once

#include "grammar/tokens.h"

/* From the kind with the fewest mutants to that with the most. */
typedef enum {
  MUTATE_OPERATORS, /* a similar operator, an integer that is off by one, or a huge float for 0 */
  MUTATE_ORDER,     /* two names in each other's place, or a transposed index */
  MUTATE_NAMES,     /* a name for another that is declared with it, or a missing `- 1` */
  MUTATION_KINDS,
} MutationKind;

/* Returns each changed text (of char *) of a line, from its first token to its last. `files` has
 * the Tokens of each source. */
GPtrArray *mutants_of_line(const GPtrArray *files, guint file, guint line, MutationKind kind);
