/* The shipped kernel on its own, and what the suspect's compiler makes of it. */
#pragma once

#include "report/context.h"

/* Adds kernel.ptx, and kernel.sass if there is a disassembler. */
void listing_compile(const ReportContext *context, ReportSection *section);

/* Adds kernel.cu. For a fault of the program it holds its launch, and "checker" tells how cureduce
 * shows the fault in it. */
void listing_add_source(const ReportContext *context, ReportSection *section);
