/* Guessing a launch from the signature of a file's only kernel. */
#pragma once

#include "oracle/launch/queries.h"

/* Later attempts draw their integers from wider ranges. */
enum { GUESS_ATTEMPTS = 4 };

/* Fails with ERROR_INPUT unless there is exactly one kernel, and it is no template. Also fails as
 * unit_handle_ask() does. */
Source *guess_launch(UnitHandle *unit, guint attempt, GError **error);
