/* CommandPair: the test that --good and --bad give. A case is interesting if both commands succeed
 * and print different things. If the bad command crashes or hangs on the input, a case is instead
 * interesting if it crashes or hangs in the same way, and the good command succeeds.
 *
 * An interesting judgement's message says which of these it is, up to its first colon or line end.
 * The rest quotes the commands and their output. */
#pragma once

#include "oracle/script/output_compare.h"
#include "oracle/script/runner.h"

typedef struct {
  const char *good, *bad;
  Tolerance tolerance;

  /* What command_pair_examine() learns of the input, the first time that it fails. */
  char *symptom;             /* see Judgement; NULL until then */
  OutputDifferenceKind kind; /* OUTPUT_DIFFERENCE_NONE for a crash */
  double floor;              /* for output_compare() */
  gboolean hung;             /* the bad command timed out */
  int status;                /* the bad command's exit status */
  char *signature;           /* of the crash (oracle/crash_signature.h), or NULL */
} CommandPair;

/* Forgets the failure, so that the next one is learned. */
void command_pair_clear(CommandPair *self);

/* Judges the input: `interesting`, `agree`, or `invalid` if the commands cannot serve as a test.
 * After the first failure, a different one gives `agree`, since the bad command also fails when its
 * GPU is gone. */
Judgement *command_pair_examine(CommandPair *self, TestFolder *test_folder, GError **error);

/* Judges a candidate; `invalid` if the good command fails. `status` receives the bad command's exit
 * status. */
Judgement *command_pair_judge(const CommandPair *self, TestFolder *test_folder, int *status,
                              GError **error);
