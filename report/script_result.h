/* A script's result in the report: the case's files, and what the script printed for them. */
#pragma once

#include "report/context.h"
#include "report/renaming.h"

/* Adds the files under case/, and the values "sources" and "output". With a `renaming`, the files
 * get new names too, and the output has all new names in place of the old. */
void script_result_ship(const InterestingCase *interesting, const Privacy *privacy,
                        const Renaming *renaming, ReportSection *section);
