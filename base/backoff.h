/* Exponential backoff: waiting, with growing pauses, for a failed tool, device or machine to work
 * again. */
#pragma once

#include <gio/gio.h>

typedef struct {
  double seconds;                /* how long to keep trying */
  void (*say)(const char *text); /* tells the user, or NULL */
  GCancellable *cancellable;
  gint64 since; /* the time of the first failure; 0 before it */
} Backoff;

/* Call this after a failure. If it is worth another try, pauses, clears `failure` and returns TRUE.
 * Returns FALSE, with `failure` set, for bad input (ERROR_INPUT, ERROR_UNCHECKED), on cancelling,
 * and once `seconds` have passed. */
gboolean backoff_wait(Backoff *self, GError **failure);
