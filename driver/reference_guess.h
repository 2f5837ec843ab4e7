/* Guesses which host function of a program is the reference for a kernel, and how to call it. The
 * function's parameters are matched by type and name with the kernel's, and with the program's
 * variables and constants. */
#pragma once

#include "capture/recorded_launch.h"
#include "grammar/parser.h"

extern const UnitQuestion REFERENCES_QUESTION;

/* Returns values for --reference, such as "host blur_cpu(in, out, taps, n)", the likeliest first.
 * There may be none. The unit is from queries_unit_new(), for a launch of the kernel. */
GStrv reference_guess(UnitHandle *unit);

/* The same for the kernel of a recorded launch. None if `sources` do not have it. */
GStrv reference_guess_for_launch(const Parser *parser, GPtrArray *sources,
                                 const RecordedLaunch *recorded);

/* A handle on the unit of `sources`, with the queries for the kernel of a recorded launch. NULL if
 * no launch can name that. */
UnitHandle *reference_guess_unit(const Parser *parser, GPtrArray *sources,
                                 const RecordedLaunch *recorded);

/* How alike two names are, from 0 to 100. Case, and affixes such as `d_` and `_cpu`, do not count.
 */
int reference_guess_likeness(const char *one, const char *other);
