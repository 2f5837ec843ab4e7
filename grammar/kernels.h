/* The kernels that a unit's sources define. */
#pragma once

#include "grammar/unit.h"

/* A new array of CXCursor: the definitions of __global__ functions and function templates. */
GArray *kernels_find(const Unit *unit);

/* Appends a kernel's name with its namespaces. */
void kernels_append_name(GString *text, CXCursor cursor);
