/* The instructions that touch memory: loads, stores, atomics, fences and asynchronous copies. */
#pragma once

#include "oracle/ptx/machine.h"

/* A plain read of 1, 2, 4 or 8 bytes at a generic address, with every check. 0 if it fails. */
Value ptx_access_read(const Instruction *instruction, Thread *thread, guint64 address, guint size);

/* Completes the asynchronous copies that a thread has not waited for. */
void ptx_access_finish_copies(Thread *thread);
