/* Finds the C++ standard of an input for which none is given. The default stands unless libclang
 * objects to the sources under it, and objects less under a later one. So an input without errors
 * costs nothing: its worker keeps the parse for the examination that follows. */
#pragma once

#include "driver/task.h"

extern const UnitQuestion OBJECTIONS_QUESTION;

/* task_set_up_oracle(), for the input's standard. If that is not the default, it is added to the
 * task's flags, so that all compilers, the result's notes and the report get it. */
gboolean standard_set_up_oracle(Task *task, gboolean guards_only, GError **error);
