/* The user's code that a case is compiled with but does not hold: the headers behind -I, those that
 * a flag includes, and the values of -D. */
#pragma once

#include "grammar/source.h"

/* Returns that code as an array of Source, each named by its path or its flag. Conditions are not
 * evaluated, so a header counts even if its #include is switched off. */
GPtrArray *outside_code_read(const GPtrArray *sources, const char *const *flags);

/* Whether a folder has the toolkit's or the system's headers, which are not the user's code. */
gboolean outside_code_is_system_folder(const char *folder);
