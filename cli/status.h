/* `cureduce status DIR`: how far a reduction has come, whether or not it is still running. */
#pragma once

#include <glib.h>

/* Prints it. Fails with ERROR_INPUT if the folder is no result. */
gboolean status_print(const char *folder, GError **error);
