/* The warp-wide instructions, at which lanes wait for each other: shuffle, vote, match, redux,
 * `__syncwarp`. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* Runs the warp-wide instructions whose lanes have all arrived, and makes those lanes ready. Only
 * for a warp with no lane that is ready, unless that lane spins. Returns whether it ran any. */
gboolean ptx_warp_release_complete(Warp *warp);

/* Lets a thread go on after the instruction at which it waits. */
static inline void ptx_warp_wake(Thread *thread) {
  thread->next++;
  ptx_warp(thread)->ready |= 1U << ptx_lane(thread);
}
