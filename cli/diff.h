/* --print-diff: shows each kept step as a unified diff. */
#pragma once

#include "oracle/case.h"

/* Prints what changed from one case to the next on standard output, with the system's diff. */
void diff_print(const Case *before, const Case *after);
