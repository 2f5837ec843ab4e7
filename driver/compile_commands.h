/* --compile-commands: takes the main file's compiler flags from a build's compile_commands.json. */
#pragma once

#include "driver/options.h"

/* Adds the flags of the main file's entry to the options. Does nothing without
 * --compile-commands. Fails with ERROR_INPUT. */
gboolean compile_commands_add_flags(Options *options, GError **error);
