/* Demangling: readable names for the linker's symbols. The caller owns the results. */
#pragma once

#include <glib.h>

/* The qualified name, without parameters: `geo::flux<double>`. A symbol that cannot be demangled is
 * returned as it is. */
char *demangle_name(const char *symbol);

/* The last identifier of that name: `flux`. */
char *demangle_identifier(const char *symbol);
