#include "oracle/sides/cpu/background_build.h"

struct BackgroundBuild {
  BuildFunction *function;
  gpointer data;
  Folder *folder;
  BuildStep step;
  GError *error;
  GMutex lock;
  GThread *thread; /* NULL once it has been joined; under the lock */
};

static gpointer run(gpointer data) {
  BackgroundBuild *self = data;
  self->function(self->data, &self->step, &self->error);
  return NULL;
}

BackgroundBuild *background_build_start(BuildFunction *function, gpointer data,
                                        const Scratch *scratch, GCancellable *cancellable) {
  BackgroundBuild *self = g_new(BackgroundBuild, 1);
  *self = (BackgroundBuild){.function = function, .data = data};
  self->folder = scratch_folder(scratch, &self->error);
  self->step = (BuildStep){.folder = self->folder, .cancellable = cancellable};
  if (self->folder) self->thread = g_thread_new("build", run, self);
  return self;
}

static void join(BackgroundBuild *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (self->thread) g_thread_join(g_steal_pointer(&self->thread));
}

void background_build_free(BackgroundBuild *self) {
  join(self);
  g_mutex_clear(&self->lock);
  g_clear_pointer(&self->folder, folder_remove);
  g_free(self->step.unsupported);
  g_clear_error(&self->error);
  g_free(self);
}

gboolean background_build_await(BackgroundBuild *self, char **unsupported, GError **error) {
  join(self);
  if (self->error)
    g_propagate_error(error, g_error_copy(self->error));
  else if (self->step.unsupported)
    *unsupported = g_strdup(self->step.unsupported);
  return !self->error && !self->step.unsupported;
}
