/* The scheduler: runs a launch once, deciding which thread runs next and when the run is over. It
 * also implements ptx_slice() and ptx_bound(). */
#pragma once

#include "oracle/sides/ptx/ptx.h"

/* How to run, beyond what PtxOptions say, and what the run then showed. */
typedef struct {
  guint order; /* 0 runs threads and blocks by number, 1 in reverse; the others rotate them too */
  /* A thread gives up its turn when it has set a flag, and one that waits goes on at once. */
  gboolean eager;
  gboolean trusts_library; /* as in PtxRun */
  guint doubts;            /* as in PtxRun; those that it has beforehand are not reported again */

  guint64 steps;
  gboolean order_matters; /* it ended without a race, but another order may take other paths */
  gboolean has_fences;    /* or other synchronization that needs a channel */
} Schedule;

/* Runs the launch in one schedule. The arguments are as in ptx_run(). */
Outcome *ptx_run_once(const PtxProgram *program, const Launch *launch, const PtxOptions *options,
                      Schedule *plan, GCancellable *cancellable);
