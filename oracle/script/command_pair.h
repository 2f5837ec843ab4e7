/* Two commands as the test: a case fails while both succeed and print different things. If the bad
 * one crashes or hangs on the input, it fails while that does the same and the good one succeeds.
 */
#pragma once

#include "oracle/script/output_compare.h"
#include "oracle/script/runner.h"

typedef struct {
  const char *good, *bad;
  Tolerance tolerance;

  /* What command_pair_examine() learns of the input, the first time that it fails. */
  char *symptom;             /* see Judgement; NULL until then */
  OutputDifferenceKind kind; /* OUTPUT_DIFFERENCE_NONE for a crash */
  double floor;
  gboolean hung;
  int status;
  char *signature; /* of the crash (oracle/crash_signature.h), or NULL */
} CommandPair;

void command_pair_clear(CommandPair *self);

/* Judges the input: `interesting`, `agree`, or `invalid` if the commands cannot serve. Once it has
 * seen one failure, another counts as none: the bad command also fails when its GPU is gone. */
Judgement *command_pair_examine(CommandPair *self, TestFolder *test_folder, GError **error);

/* Judges a candidate; `invalid` if the good command fails. `status` receives the bad one's. */
Judgement *command_pair_judge(const CommandPair *self, TestFolder *test_folder, int *status,
                              GError **error);
