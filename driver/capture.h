/* `cureduce capture`: finds the first wrong launch of any process, without its source. It replays
 * one recording against its own PTX, or compares the recordings of --good and --bad. */
#pragma once

#include "driver/options.h"

/* Appends what it found to `text`, as lines for the user. Returns the exit status, but if `error`
 * is set, the caller chooses that from the error. */
int capture_run(const Options *options, GString *text, GCancellable *cancellable, GError **error);
