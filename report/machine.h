/* The machine that a report is written on: its GPU, toolkits, host compiler and operating
 * system. */
#pragma once

#include "report/context.h"

/* The command that prints "NAME, DRIVER" for each GPU. */
extern const char *const MACHINE_GPU_QUERY[];

/* The version, as "13.0.88", that PTX or the output of nvcc --version names; or NULL. */
char *machine_find_version(const char *text);

/* Adds "machine": the GPU, its driver, the toolkit, the host compiler and the operating system. */
void machine_describe(const ReportContext *context, ReportSection *section);

/* The other toolkits to try, as an array of Toolkit: the reference's, those that the user named,
 * and those in the usual places. It has no repeats, and not the suspect's. */
GPtrArray *machine_other_toolkits(const ReportContext *context);

/* The version of a toolkit's nvcc or NVRTC, as "13.0.88". `compiler` is that of the toolkit. */
char *machine_version(const ReportContext *context, const Toolkit *toolkit, Compiler *compiler,
                      gboolean nvcc);
