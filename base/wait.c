#include "base/wait.h"

#include <sys/eventfd.h>

/* The longest wait when no descriptor is left to be woken through. */
enum { FALLBACK_MILLISECONDS = 50 };

static void wake(G_GNUC_UNUSED GCancellable *cancellable, gpointer descriptor) {
  eventfd_write(GPOINTER_TO_INT(descriptor), 1);
}

/* g_cancellable_get_fd() would abort the program if it ran out of descriptors. */
static void poll_or_cancel(struct pollfd *events, guint count, int milliseconds,
                           GCancellable *cancellable) {
  int waker = eventfd(0, EFD_CLOEXEC);
  if (waker < 0) {
    poll(events, count, (int)MIN((guint)milliseconds, FALLBACK_MILLISECONDS));
    return;
  }
  g_autofree struct pollfd *all = g_new(struct pollfd, count + 1);
  for (guint i = 0; i < count; i++) all[i] = events[i];
  all[count] = (struct pollfd){.fd = waker, .events = POLLIN};
  gulong handler =
      g_cancellable_connect(cancellable, G_CALLBACK(wake), GINT_TO_POINTER(waker), NULL);
  poll(all, count + 1, milliseconds);
  g_cancellable_disconnect(cancellable, handler);
  close(waker);
  for (guint i = 0; i < count; i++) events[i] = all[i];
}

gboolean wait_for_descriptors(struct pollfd *events, guint count, int milliseconds,
                              GCancellable *cancellable) {
  for (guint i = 0; i < count; i++) events[i].revents = 0;
  if (!cancellable) return poll(events, count, milliseconds) > 0;
  /* What is ready already needs no waker. */
  if (poll(events, count, 0) > 0) return TRUE;
  poll_or_cancel(events, count, milliseconds, cancellable);
  for (guint i = 0; i < count; i++)
    if (events[i].revents) return TRUE;
  return FALSE;
}

void wait_until(gint64 end, GCancellable *cancellable) {
  for (gint64 left;
       (left = end - g_get_monotonic_time()) > 0 && !g_cancellable_is_cancelled(cancellable);)
    wait_for_descriptors(NULL, 0, (int)MIN(left / 1000 + 1, G_MAXINT), cancellable);
}
