/* What the #include lines of a source say, without a preprocessor. */
#pragma once

#include "grammar/source.h"

/* The `#include <...>` lines that stand before all else, and so mean the same in a precompiled
 * header. */
char *includes_leading(const Source *source);

/* The name of an included library that only a device compiler can build, or NULL. */
const char *includes_device_library(const GPtrArray *sources);
