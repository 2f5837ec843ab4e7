/* The instructions at which the lanes of a warp meet: shuffle, vote, match, redux, `__syncwarp`. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* Carries out those whose lanes have all come, and makes the lanes ready. Only for a warp with no
 * lane that is ready, unless that lane spins. Returns whether there were any. */
gboolean ptx_warp_settle(Warp *warp);

/* Lets a thread go on after the instruction at which it waits. */
static inline void ptx_warp_wake(Thread *thread) {
  thread->next++;
  ptx_warp(thread)->ready |= 1U << ptx_lane(thread);
}
