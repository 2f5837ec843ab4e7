#include "base/backoff.h"

#include "base/error.h"
#include "base/wait.h"

enum { SHORTEST_PAUSE = G_USEC_PER_SEC / 50, LONGEST_PAUSE = 10 * G_USEC_PER_SEC };

gboolean backoff_wait(Backoff *self, GError **failure) {
  if (g_error_matches(*failure, CUREDUCE_ERROR, ERROR_INPUT) ||
      g_error_matches(*failure, CUREDUCE_ERROR, ERROR_UNCHECKED) ||
      g_cancellable_is_cancelled(self->cancellable))
    return FALSE;
  gint64 now = g_get_monotonic_time();
  gboolean first = !self->since;
  if (first) self->since = now;
  gint64 waited = now - self->since, left = (gint64)(self->seconds * G_USEC_PER_SEC) - waited;
  if (left <= 0) return FALSE;
  if (first && self->say) {
    g_autofree char *text = g_strdup_printf("%.*s; trying again for up to %g s",
                                            (int)strcspn((*failure)->message, "\n"),
                                            (*failure)->message, self->seconds);
    self->say(text);
  }
  /* Each pause is as long as the failure has lasted so far, so the pauses double. */
  gint64 pause = MIN(MIN(waited, LONGEST_PAUSE), left);
  wait_until(now + MAX(pause, SHORTEST_PAUSE), self->cancellable);
  g_clear_error(failure);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, failure);
}
