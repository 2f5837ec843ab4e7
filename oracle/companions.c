#include "oracle/companions.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000 };

Companions *companions_decode(GBytes *bytes) {
  return g_variant_ref_sink(
      g_variant_new_from_bytes(G_VARIANT_TYPE(COMPANIONS_TYPE), bytes, FALSE));
}

Companions *companions_new(const GArray *modes, const GArray *files) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayuuxtay)"));
  for (guint i = 0; i < files->len; i++) {
    const Companion *file = &g_array_index(files, Companion, i);
    g_variant_builder_add(
        &list, "(^ayuuxt@ay)", file->name, file->kind, file->mode, file->modified, file->size,
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, file->bytes, file->length, 1));
  }
  GVariant *numbers =
      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, modes->data, modes->len, sizeof(guint32));
  Companions *self = g_variant_ref_sink(g_variant_new("(@aua(ayuuxtay))", numbers, &list));
  /* Serializing moves the bytes that companions_next() lends, so it must not happen later. */
  g_variant_get_data(self);
  return self;
}

Companions *companions_ref(Companions *self) { return self ? g_variant_ref(self) : NULL; }

gboolean companions_next(Companions *self, Companion *each) {
  g_autoptr(GVariant) list = self ? g_variant_get_child_value(self, 1) : NULL, bytes = NULL;
  if (!list || each->next == g_variant_n_children(list)) return FALSE;
  g_variant_get_child(list, each->next++, "(^&ayuuxt@ay)", &each->name, &each->kind, &each->mode,
                      &each->modified, &each->size, &bytes);
  each->length = g_variant_get_size(bytes);
  each->bytes = each->length ? g_variant_get_data(bytes) : "";
  return TRUE;
}

GPtrArray *companions_case_files(Companions *self, const Case *test_case, const char *options) {
  GPtrArray *files = case_files(test_case, options);
  g_autoptr(GVariant) list = self ? g_variant_get_child_value(self, 0) : NULL;
  gsize count = 0;
  const guint32 *modes = list ? g_variant_get_fixed_array(list, &count, sizeof *modes) : NULL;
  for (guint i = 0; i < MIN(count, MIN(test_case->sources->len, files->len)); i++) {
    g_autoptr(Source) plain = files->pdata[i];
    files->pdata[i] = source_with_mode(plain, modes[i]);
  }
  return files;
}

static gboolean write_file(const Companion *self, const char *path, GError **error) {
  struct timespec time = {self->modified / NANOSECONDS, self->modified % NANOSECONDS};
  if (!g_file_set_contents_full(path, self->bytes, (gssize)self->length, G_FILE_SET_CONTENTS_NONE,
                                0600, error))
    return FALSE;
  g_chmod(path, self->mode);
  utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0);
  return TRUE;
}

gboolean companion_write(const Companion *self, const char *folder, const char *large_folder,
                         GError **error) {
  g_autofree char *path = g_build_filename(folder, self->name, NULL);
  if (g_lstat(path, &(GStatBuf){0}) == 0) return TRUE;
  if (self->kind == COMPANION_FILE) return write_file(self, path, error);
  g_autofree char *target = self->kind == COMPANION_LARGE
                                ? g_build_filename(large_folder, self->name, NULL)
                                : g_strndup(self->bytes, self->length);
  int status = self->kind == COMPANION_FOLDER ? g_mkdir(path, 0777) : symlink(target, path);
  return status == 0 || FAIL(error, ERROR_MACHINERY, "cannot make %s: %s", path, g_strerror(errno));
}
