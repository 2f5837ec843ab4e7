/* `cureduce doctor`: prints the checks of driver/doctor.h as a table. */
#pragma once

#include <gio/gio.h>

/* Returns EXIT_SUCCESS if the built-in oracle can run, and else EXIT_MACHINERY. */
int doctor_command(GCancellable *cancellable);
