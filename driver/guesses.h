/* A kernel that was given without a launch: it is judged under a few guessed ones. */
#pragma once

#include "driver/task.h"

/* Leaves the task with the subject, seed and judgement of the guess that shows the most. Fails with
 * ERROR_INPUT if none fits the kernel. */
gboolean guesses_examine(Task *task, GError **error);
