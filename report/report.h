/* The bug report of a reduction (docs/report.md). It goes into the result folder: report/ and
 * report.tar.gz are for sending, and report.html is for the user alone. Everything that the report
 * states is tested again, on exactly the code that it ships. */
#pragma once

#include "report/request.h"

/* Replaces the report in `folder`. Returns a summary for the user, in which the folder is called
 * `shown`. */
char *report_write(const ReportRequest *request, const char *folder, const char *shown,
                   GError **error);

/* Removes the report in `folder`, as when it is out of date. Other files in report/ stay, and
 * those of the report that the user has changed are set aside. */
void report_remove(const RunRecord *record, const char *folder);
