/* The first verdict on the user's input. This chooses how to get one: from a script, a launch, a
 * guessed launch, a whole program, or a Slurm worker. */
#pragma once

#include "driver/task.h"

/* Sets up the task's oracle unless that is done, and fills in its `subject` and `judgement`. */
gboolean examine_input(Task *task, GError **error);

/* The same, but it tries again where the machinery fails, and where no failure shows, since that
 * may be flaky. */
gboolean examine_input_with_retries(Task *task, GError **error);
