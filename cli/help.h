/* The text of --help. The man page (cmake/help.sed) and the completion (cmake/cureduce.bash) are
 * derived from it, and rely on its layout. */
#pragma once

#include "driver/options.h"

/* Prints the ways to run cureduce, and then a subcommand's options, grouped by purpose. */
void help_print(Mode mode);
