/* A whole program as the input: it is built and recorded, and its first wrong launch becomes the
 * task's launch. */
#pragma once

#include "capture/recording.h"
#include "driver/task.h"

/* Whether the task's input is a whole program: it has a recording or arguments, or else a main(),
 * no launch and a GPU. Needs the toolchain. */
gboolean whole_program_is_given(const Task *task);

/* Fills in `test_case` and `judgement`. If no launch is wrong the verdict is `agree`; but if some
 * were not checked, this fails with ERROR_UNCHECKED. */
gboolean whole_program_examine(Task *task, GError **error);

/* The same for a recording that is open already. */
gboolean whole_program_find_wrong_launch(Task *task, Recording *recording, GError **error);
