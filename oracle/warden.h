/* cureduce's end of a warden; oracle/warden/warden.h says what one does. */
#pragma once

#include "oracle/warden/warden.h"

#include <glib.h>

typedef struct {
  GPid pid;
  int lifeline; /* readable once the warden has done its job */
} Warden;

/* Starts one with `words` as its arguments. `streams` are its three standard ones, where -1 stands
 * for /dev/null, as NULL does for all. `environment` is NAME=VALUE on top of ours, or NULL. */
gboolean warden_start(Warden *self, const char *const *words, const int *streams,
                      const char *const *environment, GError **error);

/* Tells it to end, and returns at once. */
void warden_dismiss(const Warden *self);

/* Dismisses it, waits for its end and fills in `report`. Returns FALSE if it was killed itself;
 * what it left of its command is then killed here. */
gboolean warden_end(const Warden *self, WardenReport *report);
