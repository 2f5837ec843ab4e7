/* The kernels that a unit's sources define. */
#pragma once

#include "grammar/unit.h"

/* Of CXCursor: functions, and templates of them. */
GArray *kernels_find(const Unit *unit);

/* Appends a kernel's name with its namespaces. */
void kernels_append_name(GString *text, CXCursor cursor);
