/* Waiting for machinery that has failed to come back, with pauses that grow. */
#pragma once

#include <gio/gio.h>

typedef struct {
  double seconds;                /* how long to go on */
  void (*say)(const char *text); /* tells the user, or NULL */
  GCancellable *cancellable;
  gint64 since; /* the first failure; 0 before it */
} Backoff;

/* Whether to try again after a failure, which is then cleared, once a pause has passed. Bad input
 * and cancelling are not waited out. */
gboolean backoff_wait(Backoff *self, GError **failure);
