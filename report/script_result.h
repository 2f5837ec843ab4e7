/* What is sent of a script's result: its files, and what the script printed for them. */
#pragma once

#include "report/context.h"
#include "report/renaming.h"

/* Adds the files under case/, "sources" and "output". With a `renaming`, the files are renamed too,
 * and the output follows. */
void script_result_ship(const InterestingCase *interesting, const Privacy *privacy,
                        const Renaming *renaming, ReportSection *section);
