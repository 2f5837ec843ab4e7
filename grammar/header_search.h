/* libclang's header search path: the headers that it would not find unaided. These are its own, and
 * the standard library of a g++ that is not the system's. */
#pragma once

#include <glib.h>

/* Adds the flags for them to libclang's `arguments`, each as a new string. */
void header_search_add_flags(GPtrArray *arguments);
