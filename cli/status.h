/* `cureduce status DIR`: how far a reduction has come, whether or not it is still running. */
#pragma once

#include <glib.h>

/* Prints the state of a result folder. Fails with ERROR_INPUT if it is not one. */
gboolean status_print(const char *folder, GError **error);
