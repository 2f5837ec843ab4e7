/* A task's identity: what must be the same for a run to resume from another's result folder. See
 * Identity in reducer/store/store.h. */
#pragma once

#include "driver/task.h"

/* Returns a digest of all that the user gave and that decides verdicts. Result folders hold it, so
 * for the same command it must never change. The `portable` one stays the same when the working
 * folder is moved with all that is in it. */
char *identity_digest(const Task *task, gboolean portable);

/* Returns a line for each compiler or other tool that the task depends on. The task must have been
 * examined. */
char *identity_tools(const Task *task);
