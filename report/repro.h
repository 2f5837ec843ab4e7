/* repro.cu, and what came of building and running it. Its forms (report/program.h) are tried in
 * turn until one shows the failure. */
#pragma once

#include "report/desk.h"

/* Adds the file, and "repro". */
void repro_make(const Desk *desk, Section *section);

/* The same, for a failure that nvcc is known not to have. */
void repro_make_for_nvrtc(const Desk *desk, Section *section);
