/* Compares two recordings of one program, with neither source nor PTX. The runs themselves cannot
 * be compared: addresses and the garbage in pools differ, and last bits drift from launch to
 * launch. So each launch of the good run is repeated on the device with the bad run's code. */
#pragma once

#include "capture/replay_summary.h"
#include "oracle/sides/gpu/device.h"

/* Of Suspicion, in the order of the good run: launches of the bad run whose code gives something
 * else for the same inputs. One that only drifts has no message. All others are entered in the
 * survey, which is the good run's. */
GArray *compare_runs(const Recording *good, const Recording *bad, Device *device,
                     Tolerance tolerance, ReplaySummary *summary, GCancellable *cancellable,
                     GError **error);
