/* `cureduce doctor`: tries each thing that cureduce takes from the machine, found as a reduction
 * would find it. Of one that is missing or broken it says what that rules out, and how to get it.
 */
#pragma once

#include <gio/gio.h>

/* Prints a line for each. Returns EXIT_SUCCESS if the built-in oracle can run, and else
 * EXIT_MACHINERY. */
int doctor_run(GCancellable *cancellable);
