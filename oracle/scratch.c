#include "oracle/scratch.h"

#include "grammar/error.h"
#include "oracle/warden.h"
#include "oracle/warden/files.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

GResource *embedded_get_resource(void);

struct Scratch {
  Folder *root;
  Warden sweeper; /* for when we are killed; its pid is 0 if it did not start */
};

static gboolean unpack(const Scratch *self, const char *name, GError **error) {
  GResource *resource = embedded_get_resource();
  g_autofree char *path = scratch_path(self, name);
  if (!g_str_has_suffix(name, "/")) {
    g_autoptr(GBytes) bytes = g_resource_lookup_data(resource, name, 0, error);
    return bytes &&
           g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
  }
  g_mkdir(path, 0700);
  g_auto(GStrv) children = g_resource_enumerate_children(resource, name, 0, error);
  for (char **child = children; child && *child; child++) {
    g_autofree char *inner = g_strconcat(name, *child, NULL);
    if (!unpack(self, inner, error)) return FALSE;
  }
  return children != NULL;
}

Scratch *scratch_new(GError **error) {
  g_autofree char *root = g_dir_make_tmp("cureduce-XXXXXX", error);
  if (!root) return NULL;
  g_autoptr(Scratch) self = g_new0(Scratch, 1);
  self->root = g_canonicalize_filename(root, NULL);
  const char *words[] = {"sweep", self->root, NULL};
  return warden_start(&self->sweeper, words, NULL, NULL, error) && unpack(self, "/", error)
             ? g_steal_pointer(&self)
             : NULL;
}

void scratch_free(Scratch *self) {
  if (self->sweeper.pid) warden_end(&self->sweeper, &(WardenReport){0});
  folder_remove(self->root);
  g_free(self);
}

char *scratch_path(const Scratch *self, const char *name) {
  return g_build_filename(self->root, name, NULL);
}

Folder *scratch_folder(const Scratch *self, GError **error) {
  g_autofree char *path = scratch_path(self, "XXXXXX");
  if (!g_mkdtemp(path))
    return FAIL_NULL(error, ERROR_MACHINERY, "cannot make a folder in %s: %s", self->root,
                     g_strerror(errno));
  return g_steal_pointer(&path);
}

void folder_remove(Folder *self) {
  files_remove(self);
  g_free(self);
}
