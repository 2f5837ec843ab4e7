/* How much memory there is to use. */
#pragma once

#include <glib.h>

/* The machine's memory in bytes; or less, where a container, a scheduler or `ulimit` allows less.
 */
guint64 memory_of_machine(void);
