/* Guessed launches: a kernel that was given without a launch is judged under a few guesses. */
#pragma once

#include "driver/task.h"

/* Leaves the task with the test case, seed and judgement of the first guess that shows a failure
 * other than rounding; or else of the first that shows rounding, or the first that fits. Fails with
 * ERROR_INPUT if none fits the kernel. */
gboolean guessed_launch_examine(Task *task, GError **error);
