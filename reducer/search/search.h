/* The search: it has passes propose edits, has workers test them, keeps what still fails, and ends
 * when no edit that any pass proposes is left untried on the best case. It knows nothing of CUDA.
 */
#pragma once

#include "reducer/search/retrying_oracle.h"
#include "reducer/search/risk_model.h"

typedef struct {
  guint64 calls;             /* of the oracle */
  guint64 invalid;           /* those that it says did not compile */
  guint64 precheck_rejected; /* edits that never reached it */
} TestCounts;

typedef struct {
  const InterestingCase *best;
  gboolean improved; /* since the last report */
  const GPtrArray
      *changes; /* of Change: every kept step so far, from the case that the search began with */
  const char *pass; /* that led the last test */
  TestCounts counts;
  const RiskModel *risk_model; /* about the best case, or NULL */
} Progress;

typedef struct {
  RetryingOracle *retrying; /* the oracle, and how many workers there are */
  AnswerCache *cache;
  GBytes *removal_risks; /* those of an earlier search's belief about the first case, or NULL */
  guint64 skipped;       /* a bit for each pass whose edits are not wanted */
  /* Called in the caller's thread after each kept step, and several times a second. If it returns
   * FALSE the search stops early, which is not an error. */
  gboolean (*report)(const Progress *progress, gpointer data);
  gpointer data;
  GCancellable *cancellable; /* or NULL; cuts short a test that keeps `report` from being called */
} SearchSettings;

typedef enum {
  ENDING_STOPPED,
  ENDING_FINISHED,
  ENDING_DOUBT, /* the best case is run again now and then, and once it did not fail */
} Ending;

/* Shrinks `best`, which stays a case that was seen to fail, and adds to `counts`. Fails if the
 * oracle's machinery does. Set G_MESSAGES_DEBUG=search to see each test, and =kept for the pass of
 * each edit that is kept. */
gboolean search_run(const SearchSettings *settings, InterestingCase *best, TestCounts *counts,
                    Ending *ending, GError **error);
