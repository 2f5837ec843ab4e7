/* The settings of the search (reducer/search/search.h), and the progress that it reports. */
#pragma once

#include "reducer/search/answer_cache.h"
#include "reducer/search/retrying_oracle.h"
#include "reducer/search/risk_model.h"

typedef struct {
  guint64 calls;             /* of the oracle */
  guint64 invalid;           /* calls whose candidate did not compile */
  guint64 precheck_rejected; /* edits that never reached the oracle */
} TestCounts;

/* The state of the search. All of it is borrowed, for the time of one report. */
typedef struct {
  const InterestingCase *best;
  gboolean improved;        /* a step was kept since the last report */
  const GPtrArray *changes; /* of Change: they lead from the search's first case to `best` */
  const char *pass;         /* of the first edit in the latest test */
  TestCounts counts;
  const RiskModel *risk_model; /* of the best case, or NULL */
} Progress;

typedef struct {
  RetryingOracle *retrying; /* the oracle, and how many workers there are */
  AnswerCache *cache;
  GBytes *removal_risks; /* what an earlier search learned of the first case's tokens, or NULL */
  guint64 skipped;       /* a bit for each pass that is not to run */
  /* Called in the caller's thread after each kept step, and several times a second. If it returns
   * FALSE the search stops early, which is not an error. */
  gboolean (*report)(const Progress *progress, gpointer data);
  gpointer data;
  GCancellable *cancellable; /* or NULL; cuts short a test that keeps `report` from being called */
} SearchSettings;

/* Why the search ended. */
typedef enum {
  ENDING_STOPPED,    /* by the caller, or by an error */
  ENDING_FINISHED,   /* no edit is left to try */
  ENDING_UNRELIABLE, /* the best case was not interesting when it was run again */
} Ending;
