#include "base/deadline.h"

#include <math.h>

static void pass_on(G_GNUC_UNUSED GCancellable *parent, gpointer child) {
  g_cancellable_cancel(child);
}

static gpointer keep_time(gpointer data) {
  const Deadline *self = data;
  GPollFD cancelled;
  g_cancellable_make_pollfd(self->cancellable, &cancelled);
  for (gint64 left; (left = self->end - g_get_monotonic_time()) > 0 &&
                    !g_cancellable_is_cancelled(self->cancellable);)
    g_poll(&cancelled, 1, (int)MIN(left / 1000 + 1, G_MAXINT));
  g_cancellable_release_fd(self->cancellable);
  g_cancellable_cancel(self->cancellable);
  return NULL;
}

Deadline *deadline_new(GCancellable *parent, double seconds) {
  Deadline *self = g_new0(Deadline, 1);
  self->cancellable = g_cancellable_new();
  self->parent = parent;
  if (parent)
    self->handler = g_cancellable_connect(parent, G_CALLBACK(pass_on), self->cancellable, NULL);
  if (isinf(seconds)) return self;
  self->end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
  self->timer = g_thread_new("deadline", keep_time, self);
  return self;
}

void deadline_free(Deadline *self) {
  if (self->parent) g_cancellable_disconnect(self->parent, self->handler);
  g_cancellable_cancel(self->cancellable);
  if (self->timer) g_thread_join(self->timer);
  g_object_unref(self->cancellable);
  g_free(self);
}
