/* A cancellable that is cancelled when its time is up, or when another one is. */
#pragma once

#include <gio/gio.h>

typedef struct {
  GCancellable *cancellable;
  /* The rest is private. */
  GCancellable *parent;
  gulong handler;
  gint64 end;
  GThread *timer;
} Deadline;

/* Borrows `parent`, which may be NULL. With INFINITY seconds, only that can cancel it. */
Deadline *deadline_new(GCancellable *parent, double seconds);
void deadline_free(Deadline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deadline, deadline_free)
