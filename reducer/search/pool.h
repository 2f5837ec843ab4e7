/* The edits that are worth trying on the current case, and what has become of those that were. The
 * pool follows the case: when a change is kept, all that it holds is moved onto the new text. */
#pragma once

#include "reducer/search/risk_model.h"

typedef enum {
  ENTRY_OPEN,
  ENTRY_INTERESTING,   /* it worked, but on an older case or among other winners, and awaits merging
                        */
  ENTRY_UNINTERESTING, /* it failed on its own */
  ENTRY_INVALID,       /* it does not compile, or makes nothing smaller */
  ENTRY_GONE,          /* it no longer applies; only a running test still holds it */
} EntryState;

typedef struct {
  Edit *edit; /* its risk and exposure follow the evidence */
  guint pass;
  EntryState state;
  gboolean proposed; /* by the latest run of its pass */
  gboolean vetted;   /* it is known to have compiled, on this case or an earlier one */
  guint tests;       /* that are running with it */
  guint version;     /* of the case on which it failed or was vetoed */
  guint revivals;    /* how often a veto of it was lifted early */
  double doubt;      /* extra hazard, from covering an edit that failed */
  double added;      /* the weight of the text that it puts in */
  GArray *spans;     /* of Span: what it removes, in order and not nested */
  TokenSpan subject; /* what its first replacement removes */
  guint64 key;       /* equal for the same edit proposed again */
} Entry;

Entry *entry_ref(Entry *self);
void entry_unref(Entry *self);

/* An empty array that owns the entries put into it. */
GPtrArray *entry_array_new(void);

typedef struct {
  GPtrArray *entries;
  RiskModel *risk_model;
  guint version; /* goes up with each change that it follows */
} Pool;

Pool *pool_new(const Case *subject);
void pool_free(Pool *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/* Replaces a pass's untried edits with `edits`, which it takes. Of an edit that it knows already it
 * keeps what it has learned. */
void pool_refill(Pool *self, guint pass, GPtrArray *edits);

void pool_follow(Pool *self, const Change *change, const Case *changed);

/* Learn from a test of these entries together. `version` is that of the case it was made from. */
void pool_learn_failure(Pool *self, const GPtrArray *entries, guint version);
void pool_learn_success(const GPtrArray *entries);

/* Opens again what failed or was vetoed before the last change. FALSE if there is nothing such. */
gboolean pool_reopen(Pool *self);

/* The hazard of an entry, given `sums`, where sums[i] is that of all tokens before token i. */
double entry_removal_risk(const Entry *self, const double *sums);

/* Such sums, of `count` values; there is one more of them. */
double *running_sums(const double *values, guint count);
