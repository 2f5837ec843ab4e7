/* Runs a compiler, and tells what it says of the code from what the machine did to it. */
#pragma once

#include "base/process.h"

/* The time limit for one run of a CUDA compiler, given the user's or 0. */
double compile_timeout(double timeout);

/* process_run(), which also fails, with ERROR_MACHINERY, if the compiler or a part of it was killed
 * from outside, or ran out of memory or disk. */
Exit *run_compiler(const Command *command, GCancellable *cancellable, GError **error);
