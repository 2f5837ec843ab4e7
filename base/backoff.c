#include "base/backoff.h"

#include "base/error.h"

enum { LONGEST_PAUSE = 10 * G_USEC_PER_SEC, STEP = 20000 };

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
  gint64 end = now + MIN(MIN(waited, LONGEST_PAUSE), left);
  do g_usleep(STEP);
  while (g_get_monotonic_time() < end && !g_cancellable_is_cancelled(self->cancellable));
  g_clear_error(failure);
  return !g_cancellable_set_error_if_cancelled(self->cancellable, failure);
}
