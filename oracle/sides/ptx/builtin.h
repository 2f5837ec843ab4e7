/* The functions that PTX declares and the driver defines: `printf` and `assert`. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* Carries out a call of a function without a body, or gives up. `arguments` are those of `call`. */
void ptx_builtin_call(const char *name, const Instruction *self, Thread *thread,
                      const Extent *arguments, const Call *call);
