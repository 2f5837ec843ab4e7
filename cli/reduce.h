/* The main job, from a loaded task to the summary. */
#pragma once

#include "driver/task.h"

/* Returns the exit status; with `error` set, the caller chooses it. */
int reduce_run(Task *task, GError **error);
