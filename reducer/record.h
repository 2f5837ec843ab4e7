/* All that is known of a reduction, over all the runs that worked on it: enough to carry on, and to
 * write its report from anywhere. reducer/store.h keeps it on disk. */
#pragma once

#include "reducer/search.h"

/* What stats.json says. */
typedef struct {
  Verdict verdict;
  Stage stage;
  guint64 tokens_before, tokens_after;
  Tally tally;
  double seconds;
  gboolean finished;
  Steadiness steadiness; /* not in standing_encode(); the store keeps it apart */
} Stats;

typedef struct {
  double seconds;
  guint64 tokens;
} Milestone;

/* What the latest run began with. */
typedef struct {
  char *directory; /* its working directory */
  char *options;   /* that set up its oracle and its report, in shell syntax */
  char *folder;    /* where the input's sources are */
  Case *input;
  Source *launch; /* for the guards of a script, or NULL */
} Outset;

/* How far the runs have come. */
typedef struct {
  Case *best;
  GBytes *origins; /* of the best case; see reducer/origins.h */
  GArray *history; /* of Milestone */
  Stats stats;
} Standing;

typedef struct {
  Outset outset;
  Standing standing;
} Record;

/* Each of the three owns what it points to, and may be all zeros. */
void outset_clear(Outset *self);
void standing_clear(Standing *self);
void record_clear(Record *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Standing, standing_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

/* That of a reduction that has not begun. */
Standing standing_start(Case *input);
Standing standing_copy(const Standing *self);

/* Applies a change to the best case, and follows its origins. */
void standing_follow(Standing *self, const Change *change);

/* To bytes and back. Decoding fills in an empty `self`, and is FALSE if the bytes are damaged. */
GBytes *outset_encode(const Outset *self);
gboolean outset_decode(Outset *self, GBytes *bytes);
GBytes *standing_encode(const Standing *self);
gboolean standing_decode(Standing *self, GBytes *bytes, const Case *input);
