#include "base/deadline.h"

#include "base/wait.h"

#include <math.h>

static void cancel_child(G_GNUC_UNUSED GCancellable *parent, gpointer child) {
  g_cancellable_cancel(child);
}

static gpointer cancel_at_end(gpointer data) {
  const Deadline *self = data;
  wait_until(self->end, self->cancellable);
  g_cancellable_cancel(self->cancellable);
  return NULL;
}

Deadline *deadline_new(GCancellable *parent, double seconds) {
  Deadline *self = g_new0(Deadline, 1);
  self->cancellable = g_cancellable_new();
  self->parent = parent;
  if (parent)
    self->handler =
        g_cancellable_connect(parent, G_CALLBACK(cancel_child), self->cancellable, NULL);
  if (isinf(seconds)) return self;
  self->end = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
  self->timer = g_thread_new("deadline", cancel_at_end, self);
  return self;
}

void deadline_free(Deadline *self) {
  if (self->parent) g_cancellable_disconnect(self->parent, self->handler);
  g_cancellable_cancel(self->cancellable);
  if (self->timer) g_thread_join(self->timer);
  g_object_unref(self->cancellable);
  g_free(self);
}
