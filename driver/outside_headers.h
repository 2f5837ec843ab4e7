/* Headers that only -I finds are no part of the input, so no edit could reach them. */
#pragma once

#include "driver/task.h"

/* Copies them into the subject of a task that shows a failure, if it then shows the same. This may
 * replace the task's toolchain, oracle and judgement. A script finds its headers by itself. */
gboolean outside_headers_take_in(Task *task, GError **error);
