/* One test of a set of edits, as a worker thread carries it out. Edits that keep the candidate from
 * compiling are weeded out with libclang first, so that the oracle is asked about the rest. */
#pragma once

#include "oracle/oracle.h"
#include "reducer/edit/edit.h"
#include "reducer/edit/interesting_case.h"
#include "reducer/search/answer_cache.h"

typedef enum { PART_TESTED, PART_INVALID, PART_LEFT_OUT } Part;

typedef struct {
  InterestingCase base;
  GPtrArray *edits;
  gboolean may_grow;
  gboolean likely; /* to succeed */

  /* What attempt_run() found. */
  GArray *parts;   /* a Part for each edit */
  Judgement *goal; /* the base's, with its lines where they are in the result */
  Answer answer;
  gboolean asked;         /* the oracle was, and not the memo or the veto */
  InterestingCase result; /* if the answer is ANSWER_INTERESTING */
} Attempt;

/* Copies the witness, and takes `edits`, an array that owns them. */
Attempt *attempt_new(const InterestingCase *base, GPtrArray *edits);
void attempt_free(Attempt *self);

gboolean attempt_run(Attempt *self, Oracle *oracle, AnswerCache *cache, GCancellable *cancellable,
                     GError **error);

/* Only finds out which of the edits, each on its own, are vetoed. */
void attempt_vet(Attempt *self, Oracle *oracle);
