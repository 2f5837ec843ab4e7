/* Threads and their calls; the special registers; the functions that the driver provides. */
#pragma once

#include "oracle/ptx/machine.h"

Thread *ptx_thread_new(Run *run);
void ptx_thread_free(Thread *self);

/* Makes a new or ended thread the one at `index` of a block, about to enter the kernel. */
void ptx_thread_start(Thread *self, Block *block, guint index, const Function *kernel);

/* The number by which `%special` knows a register such as `%tid.x`, or -1. */
int ptx_special_register(Text name);
