/* The inner loop. */
#pragma once

#include "oracle/ptx/machine.h"

/* Runs a thread until it ends, waits, or the run's steps reach `pause`. Returns TRUE for the last.
 */
gboolean ptx_interpret(Thread *thread);
