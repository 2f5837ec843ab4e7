/* The built-in oracle: it runs the case's launch on a suspect side and on a reference side, under
 * the guards of the emulator and the cpu side. */
#pragma once

#include "oracle/builtin/toolchain.h"

/* Borrows the toolchain. Its cases need a launch. */
Oracle *builtin_oracle_new(Toolchain *toolchain);

/* The case with a launch that no longer needs any macro or constant of the source. */
Case *builtin_detach_launch(const Toolchain *toolchain, Case *input);
