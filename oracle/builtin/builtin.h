/* The built-in oracle: it runs the case's launch on a suspect side and on a reference side, under
 * the guards of the emulator and the cpu side. */
#pragma once

#include "oracle/builtin/toolchain.h"

/* Borrows the toolchain. Every case that the oracle is given must have a launch. */
Oracle *builtin_oracle_new(Toolchain *toolchain);

/* Returns the case with each macro or constant in its launch replaced by its value, so that edits
 * of the source cannot change the launch. */
Case *builtin_detach_launch(const Toolchain *toolchain, Case *input, GCancellable *cancellable);
