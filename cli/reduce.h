/* `cureduce FILE...`: runs driver/reduce.h with a progress display, and prints the summary. */
#pragma once

#include "driver/task.h"

/* Returns the exit status, but if `error` is set, the caller chooses that from the error. */
int reduce_command(Task *task, GError **error);
