/* Runs a compiler as a child process, and tells a failure of the machine from an error in the
 * code. */
#pragma once

#include "base/process.h"

/* The time limit for one run of a CUDA compiler, in seconds: the user's `timeout`, or a default if
 * that is 0. */
double compile_timeout(double timeout);

/* process_run(), which also fails, with ERROR_MACHINERY, if the compiler or a part of it was killed
 * from outside, or ran out of memory or disk. */
Exit *run_compiler(const Command *command, GCancellable *cancellable, GError **error);
