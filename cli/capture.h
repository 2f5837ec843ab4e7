/* `cureduce capture`, and what it shares with the reduction of a whole program. */
#pragma once

#include "cli/options.h"
#include "oracle/capture/survey.h"

/* Returns the exit status; with `error` set, the caller chooses it. */
int capture_run(const Options *options, GCancellable *cancellable, GError **error);

/* Records a command within the options' limits, into `path` or, for NULL, a temporary file. */
Recording *capture_record(const Options *options, const char *const *argv, const char *path,
                          const Scratch *scratch, GCancellable *cancellable, GError **error);

/* What is to be said of the launches before the wrong one, `wrong`; or of all, if that is NULL.
 * Lines, each ended. */
char *capture_summarize(const Survey *survey, const Take *wrong);

/* The exit status when no launch is wrong. */
int capture_status(const Survey *survey);
