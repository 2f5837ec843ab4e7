/* What must be the same for a run to carry on from another; see Identity in reducer/store/store.h.
 */
#pragma once

#include "driver/task.h"

/* A digest of all that the user gave and that decides verdicts. Result folders hold it, so for the
 * same command it must never change. The `portable` one stays the same when the working folder is
 * moved with all that is in it. */
char *identity_digest(const Task *task, gboolean portable);

/* The compilers and the like that the task depends on, once it has been examined. */
char *identity_tools(const Task *task);
