/* Examining the input: getting the first verdict on what the user gave. This chooses where that
 * comes from: a script, a launch, a guessed launch, a whole program, or a Slurm worker. */
#pragma once

#include "driver/task.h"

/* Sets up the task's oracle unless that is done, and fills in its `test_case` and `judgement`. */
gboolean examine_input(Task *task, GError **error);

/* The same, but it tries again after an error of the machine, and also if no failure shows, since
 * the failure may be flaky. */
gboolean examine_input_with_retries(Task *task, GError **error);
