/* Parsing the command line: its subcommand, its options, and which of them go together. The options
 * themselves are the rows of OPTION_TABLE, in driver/options.c. */
#pragma once

#include "driver/options.h"

/* Prints the help and exits if that is asked for. Fails with a message for the user. */
Options *command_line_parse(char **argv, GError **error);
