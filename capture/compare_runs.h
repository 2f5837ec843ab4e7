/* Comparing runs, for `capture --good --bad`: compares two recordings of one program, with neither
 * source nor PTX. The recorded results cannot be compared directly, since addresses and the garbage
 * in memory pools differ, and the last bits drift from launch to launch. So each launch of the good
 * run is repeated on the device with the bad run's code. */
#pragma once

#include "capture/replay_summary.h"
#include "oracle/sides/gpu/device.h"

/* Returns an array of SuspectLaunch, in the order of the good run: the launches of the bad run
 * whose code gives another result for the same inputs. One that differs only by rounding has no
 * message. `summary` is the good run's, and counts every launch but those with a message. Fails if
 * the device does. */
GArray *compare_runs(const Recording *good, const Recording *bad, Device *device,
                     Tolerance tolerance, ReplaySummary *summary, GCancellable *cancellable,
                     GError **error);
