/* What the cpu side needs to know of a case's #include lines. */
#pragma once

#include "grammar/source.h"

/* A new string of the `#include <...>` lines that come before all else in a source, and so mean the
 * same in a precompiled header. */
char *includes_leading(Source *source);

/* The name of an included library that only a device compiler can build, or NULL. */
const char *includes_device_library(const GPtrArray *sources);
