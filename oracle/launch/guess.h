/* Guessing a launch from the signature of a file's only kernel. */
#pragma once

#include "grammar/unit.h"

/* Later attempts draw their integers from wider ranges. */
enum { GUESS_ATTEMPTS = 4 };

/* Fails with ERROR_INPUT unless there is exactly one kernel, and it is no template. */
Source *guess_launch(const Unit *unit, guint attempt, GError **error);
