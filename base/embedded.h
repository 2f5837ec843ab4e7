/* The files that are embedded in the program: those in folders named "embedded", each under its
 * path from the project's root ("/oracle/sides/cpu/embedded/shim.h"), and "/supervisor" and
 * "/librecorder.so". */
#pragma once

#include <gio/gio.h>

/* cmake/Embed.cmake generates this. The resource is borrowed. */
GResource *embedded_get_resource(void);
