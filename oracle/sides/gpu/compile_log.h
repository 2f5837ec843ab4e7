/* Reads the log of a failed compile with NVRTC or nvcc, to tell an error in the code from a crash
 * of the compiler. Only the compiler's own words count, and not the code that it quotes. */
#pragma once

#include "grammar/source.h"
#include "oracle/sides/module.h"

/* MODULE_REJECTED or MODULE_CRASHED, for a compile of these sources. */
ModuleStatus compile_log_classify(const char *log, const GPtrArray *sources);

/* The line of the PTX at which ptxas found its first error, or 0. */
guint compile_log_ptx_line(const char *log);

/* Whether a line of PTX comes from an asm statement. */
gboolean compile_log_is_inline_ptx(const char *ptx, guint line);

/* A copy of the log for the user: valid UTF-8, and with ptxas's sizes in decimal. */
char *compile_log_tidy(const char *log);
