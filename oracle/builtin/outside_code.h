/* The user's code that a case is compiled with but does not hold: the headers behind -I, those that
 * a flag includes, and the values of -D. */
#pragma once

#include "grammar/source.h"

/* Returns that code as an array of Source, each named by its path or its flag. Conditions are not
 * evaluated, so a header counts even if its #include is switched off. */
GPtrArray *outside_code_read(const GPtrArray *sources, const char *const *flags);
