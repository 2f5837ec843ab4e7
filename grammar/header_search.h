/* Tells libclang where the headers are that it would not find unaided: its own, and the standard
 * library of a g++ that is not the system's. */
#pragma once

#include <glib.h>

/* Adds the flags, each a new string. */
void header_search_add_flags(GPtrArray *arguments);
