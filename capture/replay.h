/* Runs a recording's launches in the emulator, and compares what they leave with what the device
 * left. It needs no GPU. It only suspects: no launch goes through all guards here, so nothing that
 * it says blames a compiler. */
#pragma once

#include "capture/replay_summary.h"

typedef struct {
  const GPtrArray *files; /* of Rebuilt, the reference; NULL for each module's own PTX */
  Tolerance tolerance;
  guint jobs;
  GCancellable *cancellable;
} ReplaySettings;

typedef struct Replay Replay;

/* Borrows all. */
Replay *replay_new(const Recording *recording, const ReplaySettings *settings,
                   ReplaySummary *summary);
void replay_free(Replay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

/* The next launch that seems wrong, borrowed; NULL at the end, or once cancelled. Those before it
 * are entered in the survey. */
const SuspectLaunch *replay_next(Replay *self);

/* Starts over, with the guards, on launches that agreed: all small ones, and the first of each
 * kernel unless it is very large. Returns how many those are. */
guint replay_begin_guards(Replay *self);
