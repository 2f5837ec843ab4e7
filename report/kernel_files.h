/* The kernel files of a report: the shipped kernel on its own, and the PTX and SASS that the
 * suspect's compiler makes of it. */
#pragma once

#include "report/context.h"

/* Adds kernel.ptx, and kernel.sass if there is a disassembler. */
void kernel_files_add_compiled(const ReportContext *context, ReportSection *section);

/* Adds kernel.cu. For a fault of the program, the file also holds its launch, and "checker" is the
 * cureduce command that shows the fault in it. */
void kernel_files_add_source(const ReportContext *context, ReportSection *section);
