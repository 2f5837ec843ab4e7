/* Headers that only -I finds are no part of the input, so no edit could reach them. */
#pragma once

#include "cli/task.h"

/* Copies them into the subject of a task that shows a failure, if it then shows the same. This may
 * replace the task's lab, oracle and judgement. A script finds its headers by itself. */
gboolean headers_take_in(Task *task, GError **error);
