/* Two commands as the test: a case fails while both succeed and print different things. If the bad
 * one crashes or hangs on the input, it fails while that does the same and the good one succeeds.
 */
#pragma once

#include "oracle/printout.h"
#include "oracle/runner.h"

typedef struct {
  const char *good, *bad;
  Tolerance tolerance;

  /* What pair_examine() learns of the input, the first time that it fails. */
  char *symptom;    /* see Judgement; NULL until then */
  DiscordKind kind; /* DISCORD_NONE for a crash */
  double floor;
  gboolean hung;
  int status;
  char *complaint; /* the gist of the crash's message, or NULL */
} Pair;

void pair_clear(Pair *self);

/* Judges the input: `interesting`, `agree`, or `invalid` if the commands cannot serve. Once it has
 * seen one failure, another counts as none: the bad command also fails when its GPU is gone. */
Judgement *pair_examine(Pair *self, Site *site, GError **error);

/* Judges a candidate; `invalid` if the good command fails. `status` receives the bad one's. */
Judgement *pair_judge(const Pair *self, Site *site, int *status, GError **error);
