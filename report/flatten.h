/* Puts headers in the place of their #include lines: a case's own, to make one file of it, or the
 * user's others, to bring them into it. `flags` are the -I and -D options that it is compiled with.
 */
#pragma once

#include "oracle/case.h"

/* The case with one source, `name`. Each #include of another source is replaced by its text, and
 * the -D options that the code mentions become #define lines. */
Case *flatten(const Case *subject, const char *const *flags, const char *name);

/* The headers of the user's that a case includes but does not hold. */
GStrv flatten_missing(const Case *subject, const char *const *flags);

/* The case with those headers in the place of their #include lines, each with its provenance
 * (grammar/provenance.h); the toolkit's and the system's are left. NULL if there are none, or they
 * come to more than a megabyte. `folder` is where the case's own sources are. */
Case *flatten_outside(const Case *subject, const char *const *flags, const char *folder);
