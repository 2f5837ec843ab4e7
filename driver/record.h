/* Recording a program as the options say, and telling the user what became of its launches. */
#pragma once

#include "capture/replay_summary.h"
#include "driver/options.h"

/* Records a command within the options' limits, into `path` or, for NULL, a temporary file. */
Recording *record_command(const Options *options, const char *const *argv, const char *path,
                          const Scratch *scratch, GCancellable *cancellable, GError **error);

/* What is to be said of the launches before the wrong one, `wrong`; or of all, if that is NULL.
 * Lines, each ended. */
char *record_summarize(const ReplaySummary *summary, const RecordedLaunch *wrong);

/* The exit status when no launch is wrong. */
int record_exit_status(const ReplaySummary *summary);
