/* Outside headers: those that only -I finds. They are not part of the input, so no edit can reach
 * them until they are inlined. */
#pragma once

#include "driver/task.h"

/* Inlines them in the test case of a task that shows a failure, if it then still shows that
 * failure. This may replace the task's toolchain, oracle and judgement. It does nothing with
 * --slurm, or with a script, which finds its headers by itself. */
gboolean outside_headers_inline(Task *task, GError **error);
