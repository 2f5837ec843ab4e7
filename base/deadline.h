/* Deadline: a GCancellable that is cancelled after some time, or as soon as its parent is. */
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

/* Borrows `parent`, which may be NULL. With INFINITY seconds, only the parent cancels it. */
Deadline *deadline_new(GCancellable *parent, double seconds);
void deadline_free(Deadline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deadline, deadline_free)
