/* The emulator's inner loop, which runs one thread's instructions and tracks unset bits. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* Runs a thread until it ends, waits, or the run's steps reach `pause`. Returns TRUE for the last.
 */
gboolean ptx_interpret(Thread *thread);
