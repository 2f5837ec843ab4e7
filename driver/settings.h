/* The options as an oracle's settings, and as text again. */
#pragma once

#include "driver/options.h"

/* Checks the values, and fills in all of `settings` but `program`. It borrows from the options, and
 * its flags are the caller's to g_strfreev(). */
gboolean options_settle(const Options *self, OracleSettings *settings, GError **error);

/* The options that decide a verdict, as notes hold them. */
char *options_format(const Options *self, const OracleSettings *settings);

/* Those that notes cannot hold, but that it takes to set up the oracle and the report again. */
char *options_format_rest(const Options *self);
