/* `cureduce capture`: names the first wrong launch of any process. */
#pragma once

#include "driver/options.h"

/* Returns the exit status; with `error` set, the caller chooses it. */
int capture_run(const Options *options, GCancellable *cancellable, GError **error);
