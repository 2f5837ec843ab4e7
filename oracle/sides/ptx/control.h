/* The emulator's threads and their call stacks, and the control-flow instructions: branches, calls,
 * returns and traps. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* A thread that is not started yet. */
Thread *ptx_thread_new(PtxRun *run);
void ptx_thread_free(Thread *self);

/* Makes a new or ended thread the one at `index` of a block, about to enter the kernel. */
void ptx_thread_start(Thread *self, Block *block, guint index, const PtxFunction *kernel);
