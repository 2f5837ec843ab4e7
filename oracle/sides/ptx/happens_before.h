/* Happens-before: which accesses of other threads are ordered before a thread's next access.
 *
 * Each block has a clock that ticks when any of its threads synchronizes, and an access records the
 * time at which it was made. A thread then *knows* facts of the form "all that X did before time T
 * is ordered before me":
 *  - of its own block, up to its last barrier;
 *  - of each lane of its own warp, up to the last `__syncwarp` that joined the two;
 *  - of anyone else, through channels (see channel.h). An atomic or volatile write publishes, in
 *    the channel of its address, what its thread knew at its last fence. A read of that kind
 *    followed by a fence acquires it. These are the release and acquire patterns of the PTX ISA's
 *    memory model.
 *
 * Three things order accesses *in practice* only, and CUDA's own examples and libraries use them: a
 * reader that has no fence; a fence by another thread than the one that then sets the flag, with a
 * barrier between the two; and a shuffle that passes on what one lane has acquired.
 *
 * All of this does nothing while the run looks for no races. */
#pragma once

#include "oracle/sides/ptx/machine.h"

typedef enum { ORDERED_NOT, ORDERED_IN_PRACTICE, ORDERED_BY_MODEL } Ordered;

/* Whether what thread `id` did at `time` is ordered before this thread, other than by a barrier of
 * its whole block. If that was an atomic or volatile access, `signal` is its address, else 0. Once
 * the run has the doubt DOUBT_ORDER, no order counts as one by the model. */
Ordered ptx_order_knows(const Thread *thread, guint64 id, guint32 time, guint64 signal);

/* Records that all live threads of a block, or some lanes of a warp, have synchronized. */
void ptx_order_join_block(PtxRun *run, Block *block);
void ptx_order_join_lanes(Thread *const lanes[WARP_SIZE], guint32 members);

/* Records that lanes have exchanged values. That orders none of their own accesses, but in practice
 * gives all of them what any has acquired: cooperative groups rely on it. */
void ptx_order_share_acquired(Thread *const lanes[WARP_SIZE], guint32 members);

/* In the next three, `flags` are those of the instruction, which give its scope and say whether it
 * acquires and releases. */

/* Records a fence. */
void ptx_order_fence(Thread *thread, guint64 flags);

/* Records an atomic or volatile write to `address`, which others may wait for. */
void ptx_order_release(Thread *thread, guint64 address, guint64 flags);

/* Records an atomic or volatile read of `address`, or the end of a wait at that barrier. */
void ptx_order_acquire(Thread *thread, guint64 address, guint64 flags);

/* Records an arrival at a barrier for part of the block, which publishes to the block all that the
 * thread has done. `address` is that of the barrier, or its number. */
void ptx_order_arrive(Thread *thread, guint64 address);

/* Frees what a thread knows, and leaves it knowing nothing. */
void ptx_order_forget(Knowledge *knowledge);
