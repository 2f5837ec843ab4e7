/* Converting options to an oracle's settings, and back to text in shell syntax. Result folders
 * store that text. */
#pragma once

#include "driver/options.h"
#include "oracle/sides/flags.h"

/* Checks the values, and fills in all of `settings` but `executable`. It borrows from the options,
 * and its flags are the caller's to g_strfreev(). */
gboolean options_to_settings(const Options *self, OracleSettings *settings, GError **error);

/* Appends the options that give these flags, which are in normal form. */
void options_append_flags(GString *text, const char *const *flags);

/* The same for those flags of --nvcc-flags that are of these kinds. */
void options_append_build_flags(GString *text, const OracleSettings *settings, FlagKind kinds);

/* Returns the options that decide a verdict, as notes hold them. The architectures of --nvcc-flags
 * are left out: they count only through the one that a toolchain chooses. */
char *options_format(const Options *self, const OracleSettings *settings);

/* Returns the other options that are needed to set up the oracle and the report again. */
char *options_format_rest(const Options *self);
