/* What became of a recording's launches, as they are checked one by one. */
#pragma once

#include "capture/rebuild.h"
#include "oracle/compare.h"

typedef struct {
  guint64 launches;
  guint64 agreeing, rounding;
  GArray *omissions; /* those that were not recorded, and those that could not be checked */
} ReplaySummary;

ReplaySummary replay_summary_start(const Recording *recording);
void replay_summary_clear(ReplaySummary *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReplaySummary, replay_summary_clear)

/* Notes that a launch could not be checked. */
void replay_summary_omit(ReplaySummary *self, const RecordedLaunch *recorded, const char *reason);

/* A launch that seems wrong. */
typedef struct {
  const RecordedLaunch *recorded;
  char *message;        /* lines, each ended */
  double distance;      /* see untyped_distance() */
  const Rebuilt *file;  /* that has its kernel, where the source is given */
  gboolean was_counted; /* its result agrees, and the survey says so; only a guard objects */
} SuspectLaunch;

/* Lines, each ended, that name the sides as given. */
char *difference_describe(const Difference *difference, const Launch *launch, const char *expected,
                          const char *actual);
