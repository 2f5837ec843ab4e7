/* Threads, and the frames of their calls. */
#pragma once

#include "oracle/sides/ptx/machine.h"

Thread *ptx_thread_new(Run *run);
void ptx_thread_free(Thread *self);

/* Makes a new or ended thread the one at `index` of a block, about to enter the kernel. */
void ptx_thread_start(Thread *self, Block *block, guint index, const Function *kernel);
