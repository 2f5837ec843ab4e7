/* What is installed here. */
#pragma once

#include "report/desk.h"

/* Adds "machine": the GPU, its driver, the toolkit, the host compiler and the operating system. */
void machine_describe(const Desk *desk, Section *section);

/* Of Toolkit, without the suspect's and without repeats: the reference's, those that the user
 * named, and those in the usual places. */
GPtrArray *machine_other_toolkits(const Desk *desk);

/* The version of a toolkit's nvcc or NVRTC, as "13.0.88". `compiler` is that of the toolkit. */
char *machine_version(const Desk *desk, const Toolkit *toolkit, Compiler *compiler, gboolean nvcc);
