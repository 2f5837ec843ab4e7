/* cureduce's end of a supervisor; base/supervisor/protocol.h says what one does. */
#pragma once

#include "base/supervisor/protocol.h"

#include <glib.h>

typedef struct {
  GPid pid;
  int lifeline; /* readable once the supervisor has done its job */
} Supervisor;

/* Starts one with `words` as its arguments. `streams` are its three standard ones, where -1 stands
 * for /dev/null, as NULL does for all. `environment` is NAME=VALUE on top of ours, or NULL. */
gboolean supervisor_start(Supervisor *self, const char *const *words, const int *streams,
                          const char *const *environment, GError **error);

/* Tells it to end, and returns at once. */
void supervisor_dismiss(const Supervisor *self);

/* Dismisses it, waits for its end and fills in `report`. Returns FALSE if it was killed itself;
 * what it left of its command is then killed here. */
gboolean supervisor_end(const Supervisor *self, SupervisorReport *report);
