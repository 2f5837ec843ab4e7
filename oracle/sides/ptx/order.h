/* Happens-before: which accesses of other threads a thread knows to be behind it.
 *
 * Each block has a clock that ticks when any of its threads synchronizes, and an access bears the
 * time at which it was made. Knowledge is then of the form "all that X did before time T":
 *  - of the own block, up to its last barrier;
 *  - of each lane of the own warp, up to the last `__syncwarp` that joined the two;
 *  - of anyone else, through channels. An atomic or volatile write after a fence publishes what its
 *    thread knows in the channel of its address, and a read of that kind acquires it. The reader
 *    needs no fence, as in the examples of CUDA's programming guide.
 * All of this does nothing while the run looks for no races. */
#pragma once

#include "oracle/sides/ptx/machine.h"

void ptx_order_free(Run *run);

/* Whether the thread knows of what the thread `id` did at `time`, other than through a barrier of
 * its whole block. If that was an atomic or volatile access, `signal` is its address, else 0. */
gboolean ptx_order_knows(const Thread *thread, guint64 id, guint32 time, guint64 signal);

/* All live threads of a block, or some lanes of a warp, have met. */
void ptx_order_join_block(Run *run, Block *block);
void ptx_order_join_lanes(Thread *const lanes[WARP_SIZE], guint32 members);

/* Lanes have exchanged values. That orders none of their own accesses, but tells all of them what
 * one has acquired: cooperative groups rely on it. */
void ptx_order_pass_on(Thread *const lanes[WARP_SIZE], guint32 members);

void ptx_order_fence(Thread *thread, Scope widest);

/* A write to `address` that others may wait for. With `fences`, it is its own fence. */
void ptx_order_release(Thread *thread, guint64 address, gboolean fences, Scope widest);
void ptx_order_acquire(Thread *thread, guint64 address);

/* Publishes all that the thread has done, to its block: it arrives at a barrier for part of it.
 * `address` is that of the barrier, or its number. */
void ptx_order_arrive(Thread *thread, guint64 address);
