/* The reproducer: writes repro.cu, builds and runs it, and records the outcome. Its forms
 * (report/repro_source.h) are tried in turn until one shows the failure. */
#pragma once

#include "report/context.h"

/* Adds the file, and "repro" for the templates. Adds nothing if no form suits the case. */
void repro_make(const ReportContext *context, ReportSection *section);

/* The same, for a failure that nvcc is known not to have. */
void repro_make_for_nvrtc(const ReportContext *context, ReportSection *section);
