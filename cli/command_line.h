/* The command line: its subcommands, its options, their help, and which of them go together. */
#pragma once

#include "driver/options.h"

/* Prints the help and exits if that is asked for. Fails with a message for the user. */
Options *command_line_parse(char **argv, GError **error);
