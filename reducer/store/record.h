/* The run record: all that is known of a reduction, over all the runs that worked on it. It is
 * enough to resume, and to write the report from anywhere. reducer/store/store.h keeps it on
 * disk. */
#pragma once

#include "oracle/companions.h"
#include "reducer/search/settings.h"

/* What stats.json says. */
typedef struct {
  Verdict verdict;
  Stage stage;
  guint64 tokens_before, tokens_after;
  TestCounts counts;
  double seconds;
  gboolean finished;
  FailureRate failure_rate; /* not in checkpoint_encode(); the store keeps it apart */
} Stats;

/* The size of the best case at a time. */
typedef struct {
  double seconds;
  guint64 tokens;
} SizeSample;

/* What the latest run began with. */
typedef struct {
  char *directory; /* its working directory */
  char *options;   /* that set up its oracle and its report, in shell syntax */
  char *folder;    /* where the input's sources are */
  Case *input;
  Source *launch;         /* for the guards of a script, or NULL */
  Companions *companions; /* or NULL; not in run_config_encode(), the store keeps them apart */
} RunConfig;

/* How far the runs have come. */
typedef struct {
  Case *best;
  GBytes *origins; /* of the best case; see reducer/edit/origins.h */
  GArray *sizes;   /* of SizeSample: the input, and then each kept step */
  Stats stats;
} Checkpoint;

typedef struct {
  RunConfig config;
  Checkpoint checkpoint;
} RunRecord;

/* Each of the three owns what it points to, and may be all zeros. */
void run_config_clear(RunConfig *self);
void checkpoint_clear(Checkpoint *self);
void run_record_clear(RunRecord *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkpoint, checkpoint_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunRecord, run_record_clear)

/* Whether the input has a kernel, and the best case has none. */
gboolean run_record_lost_kernel(const RunRecord *self);

/* The checkpoint of a reduction that has not begun. */
Checkpoint checkpoint_start(Case *input);
Checkpoint checkpoint_copy(const Checkpoint *self);

/* Applies a change to the best case, and follows its origins. */
void checkpoint_follow(Checkpoint *self, const Change *change);

/* To bytes and back. Decoding fills in an empty `self`, and is FALSE if the bytes are damaged. */
GBytes *run_config_encode(const RunConfig *self);
gboolean run_config_decode(RunConfig *self, GBytes *bytes);
GBytes *checkpoint_encode(const Checkpoint *self);
gboolean checkpoint_decode(Checkpoint *self, GBytes *bytes, const Case *input);
