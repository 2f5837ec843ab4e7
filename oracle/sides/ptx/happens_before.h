/* Happens-before: which accesses of other threads are ordered before a thread's next access.
 *
 * Each block has a clock that ticks when any of its threads synchronizes, and an access records the
 * time at which it was made. A thread then *knows* facts of the form "all that X did before time T
 * is ordered before me":
 *  - of its own block, up to its last barrier;
 *  - of each lane of its own warp, up to the last `__syncwarp` that joined the two;
 *  - of anyone else, through channels. An atomic or volatile write after a fence publishes what its
 *    thread knows in the channel of its address, and a read of that kind acquires it. The reader
 *    needs no fence, as in the examples of CUDA's programming guide.
 * All of this does nothing while the run looks for no races. */
#pragma once

#include "oracle/sides/ptx/machine.h"

void ptx_order_free(PtxRun *run);

/* Whether what thread `id` did at `time` is ordered before this thread, other than by a barrier of
 * its whole block. If that was an atomic or volatile access, `signal` is its address, else 0. */
gboolean ptx_order_knows(const Thread *thread, guint64 id, guint32 time, guint64 signal);

/* Records that all live threads of a block, or some lanes of a warp, have synchronized. */
void ptx_order_join_block(PtxRun *run, Block *block);
void ptx_order_join_lanes(Thread *const lanes[WARP_SIZE], guint32 members);

/* Records that lanes have exchanged values. That orders none of their own accesses, but gives all
 * of them what any has acquired: cooperative groups rely on it. */
void ptx_order_share_acquired(Thread *const lanes[WARP_SIZE], guint32 members);

/* Records a fence for each scope up to `widest`. */
void ptx_order_fence(Thread *thread, Scope widest);

/* Records a write to `address` that others may wait for. With `fences`, it is its own fence. */
void ptx_order_release(Thread *thread, guint64 address, gboolean fences, Scope widest);

/* Records an atomic or volatile read of `address`, which acquires what was published there. */
void ptx_order_acquire(Thread *thread, guint64 address);

/* Records an arrival at a barrier for part of the block, which publishes to the block all that the
 * thread has done. `address` is that of the barrier, or its number. */
void ptx_order_arrive(Thread *thread, guint64 address);
