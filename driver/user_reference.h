/* The user's own reference, as the options give it: `--reference 'host CODE'` and `--expected
 * NAME=FILE`. Both become the end of a launch's text (grammar/launch_syntax.h), so a case needs
 * nothing else to be judged, reduced or stored. */
#pragma once

#include "driver/options.h"

/* The CODE of `--reference 'host CODE'`, borrowed; NULL if the reference is a side, or none. */
const char *user_reference_host_code(const Options *options);

/* Whether the options give host code or expected values. */
gboolean user_reference_is_given(const Options *options);

/* Returns the NAME of each --expected, once. */
GStrv user_reference_expected_names(const Options *options);

/* Returns the name of the case's data file that has the expected values of a buffer. */
char *user_reference_file_name(const char *buffer);

/* The FILE of the last --expected with this NAME, borrowed. */
const char *user_reference_path(const Options *options, const char *buffer);

/* Returns a launch that ends with the expected values of the buffers in `names`, and with
 * `host_code` unless that is NULL. They replace any reference that the launch has. */
Source *user_reference_append(Source *launch, const char *const *names, const char *host_code);

/* The same with all that the options give. If that is nothing, returns a new reference to `launch`.
 */
Source *user_reference_append_all(const Options *options, Source *launch);

/* Appends those options to a command line. options_format() leaves them out, since a result has
 * them in its launch. */
void user_reference_append_options(GString *command, const Options *options);

/* Makes the first source include those that are compiled on their own, since the kernel and the
 * reference may lie in different ones. Its lines keep their numbers. */
void user_reference_join_sources(GPtrArray *sources);
