/* Runs a compiler as a child process, and tells a failure of the machine from an error in the
 * code. */
#pragma once

#include "base/process.h"

/* The time limit for one run of a CUDA compiler, in seconds: the user's `timeout`, or a default if
 * that is 0. */
double compile_timeout(double timeout);

/* The memory that one run of a compiler may take, in bytes: half of the machine's. */
guint64 compile_memory(void);

/* The log of a compile that took more, which counts as an error in the code. */
char *compile_memory_log(void);

/* process_run(), within compile_memory(). It also fails, with ERROR_MACHINERY, if the compiler or a
 * part of it was killed from outside, or ran out of memory or disk. */
Exit *run_compiler(const Command *command, GCancellable *cancellable, GError **error);
