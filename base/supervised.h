/* Starting and ending a supervisor process. base/supervisor/protocol.h says what one does. */
#pragma once

#include "base/supervisor/protocol.h"

#include <glib.h>

typedef struct {
  GPid pid;
  int lifeline; /* readable once the supervisor has done its job */
} Supervisor;

/* Starts a supervisor with `words` as its arguments. `streams` has its stdin, stdout and stderr,
 * each -1 for /dev/null; NULL means that for all three. `environment` is NAME=VALUE on top of ours,
 * or NULL. */
gboolean supervisor_start(Supervisor *self, const char *const *words, const int *streams,
                          const char *const *environment, GError **error);

/* Tells the supervisor to end, and returns at once. */
void supervisor_stop(const Supervisor *self);

/* Stops the supervisor, waits for it and fills in `report`. Returns FALSE if the supervisor itself
 * was killed; this call then kills the processes that it left. */
gboolean supervisor_end(const Supervisor *self, SupervisorReport *report);
