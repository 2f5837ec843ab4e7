/* The instructions that touch memory: loads, stores, atomics, fences and asynchronous copies. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* A plain read of 1, 2, 4 or 8 bytes at a generic address, with every check. 0 if it fails. */
PtxValue ptx_access_read(const Instruction *self, Thread *thread, guint64 address, guint size);

/* Replaces the 8 bytes that an instruction addresses by `operation` of them and `operand`,
 * atomically but without ordering other accesses. Returns the old value, and `address` receives the
 * generic address. */
PtxValue ptx_access_update(const Instruction *self, Thread *thread, Compute *operation,
                           guint64 operand, guint64 *address);

/* Completes the asynchronous copies that a thread has not waited for. */
void ptx_access_finish_copies(Thread *thread);
