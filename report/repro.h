/* repro.cu, and what came of building and running it. Its forms (report/repro_source.h) are tried
 * in turn until one shows the failure. */
#pragma once

#include "report/context.h"

/* Adds the file, and "repro". */
void repro_make(const ReportContext *context, ReportSection *section);

/* The same, for a failure that nvcc is known not to have. */
void repro_make_for_nvrtc(const ReportContext *context, ReportSection *section);
