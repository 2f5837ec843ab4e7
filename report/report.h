/* The bug report of a reduction (docs/report.md). In the result folder it makes report/ and
 * report.tar.gz, which are to be sent away, and report.html, which is for the user alone. All that
 * it states is run afresh, on the very code that it ships. */
#pragma once

#include "oracle/builtin/toolchain.h"
#include "reducer/store/record.h"

typedef struct {
  const RunRecord *record;
  const Judgement *judgement; /* of the record's best case */
  RetryingOracle *retrying;
  const OracleSettings *settings;
  const Toolchain *toolchain; /* of the built-in oracle; NULL for a script */
  gboolean compared;          /* the script is a good and a bad command */
  char **toolkits;            /* the folders of more toolkits to try, or NULL */
  gboolean anonymize;
  guint jobs;
  GCancellable *cancellable; /* cuts it short: the report then has what was done by that time */
} ReportRequest;

/* Replaces the report in `folder`. Returns what to tell the user, where the folder is `shown`. */
char *report_write(const ReportRequest *request, const char *folder, const char *shown,
                   GError **error);

/* Removes a report, which may no longer be true. The result's own files are never touched. */
void report_remove(const RunRecord *record, const char *folder);
