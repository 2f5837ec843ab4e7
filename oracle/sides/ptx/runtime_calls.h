/* The functions that PTX declares and the driver defines: `printf` and `assert`. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* Runs a call of a function that has no body, or ends the run as unsupported. `arguments` are those
 * of `call`. */
void ptx_runtime_call(const char *name, const Instruction *self, Thread *thread,
                      const FrameExtent *arguments, const PtxCall *call);
