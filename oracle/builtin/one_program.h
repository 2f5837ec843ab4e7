/* A difference is the compiler's fault only if both sides compiled one program, and their flags
 * left its meaning alone. This checks the flags and the predefined macros for that. */
#pragma once

#include "oracle/builtin/toolchain.h"

/* Returns why the sides may have compiled different code from these sources, as a new string that
 * names the flag or the macro; or NULL if they did not. */
char *one_program_doubt(const Toolchain *toolchain, const GPtrArray *sources);
