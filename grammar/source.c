#include "grammar/source.h"

#include "base/error.h"

#include <errno.h>
#include <sys/stat.h>

Source *source_new(const char *name, const char *text, gssize length) {
  Source *self = g_atomic_rc_box_new0(Source);
  self->name = g_strdup(name);
  self->length = length < 0 ? strlen(text) : (gsize)length;
  self->text = g_string_free(g_string_new_len(text, self->length), FALSE);
  return self;
}

Source *source_with_mode(const Source *self, guint mode) {
  Source *copy = source_new(self->name, self->text, self->length);
  copy->mode = mode;
  return copy;
}

Source *source_ref(Source *self) { return g_atomic_rc_box_acquire(self); }

static void source_clear(gpointer data) {
  Source *self = data;
  g_free(self->name);
  g_free(self->text);
}

void source_unref(Source *self) { g_atomic_rc_box_release_full(self, source_clear); }

GPtrArray *source_array_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)source_unref);
}

void source_list_add(GVariantBuilder *list, const char *name, gconstpointer text, gsize length) {
  g_variant_builder_add(list, "(^ay@ay)", name,
                        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text, length, 1));
}

GVariant *source_array_encode(Source *const *sources, guint count) {
  GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SOURCES_TYPE));
  for (guint i = 0; i < count && sources[i]; i++)
    source_list_add(&list, sources[i]->name, sources[i]->text, sources[i]->length);
  return g_variant_builder_end(&list);
}

GPtrArray *source_array_decode(GVariant *list) {
  GPtrArray *sources = source_array_new();
  for (gsize i = 0; i < g_variant_n_children(list); i++) {
    const char *name;
    g_autoptr(GVariant) text = NULL;
    g_variant_get_child(list, i, "(^&ay@ay)", &name, &text);
    g_ptr_array_add(sources, source_new(name, g_variant_get_data(text), g_variant_get_size(text)));
  }
  return sources;
}

guint source_line(const Source *self, guint offset) {
  guint line = 1;
  for (guint i = 0; i < MIN(offset, self->length); i++) line += self->text[i] == '\n';
  return line;
}

Range source_line_range(const Source *self, guint line) {
  guint start = 0;
  for (; line > 1 && start < self->length; start++) line -= self->text[start] == '\n';
  return (Range){start, start + strcspn(self->text + start, "\r\n")};
}

char *source_slice(const Source *self, Range range) {
  return g_strndup(self->text + range.start, range.end - range.start);
}

static gboolean write_all(const GPtrArray *sources, const char *folder, GFileSetContentsFlags flags,
                          GError **error) {
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = sources->pdata[i];
    g_autofree char *path = g_build_filename(folder, source->name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) != 0)
      return FAIL(error, ERROR_MACHINERY, "cannot make %s: %s", parent, g_strerror(errno));
    if (!g_file_set_contents_full(path, source->text, source->length, flags, 0666, error))
      return FALSE;
    if (source->mode) chmod(path, source->mode);
  }
  return TRUE;
}

gboolean source_array_write(const GPtrArray *sources, const char *folder, GError **error) {
  return write_all(sources, folder, G_FILE_SET_CONTENTS_NONE, error);
}

gboolean source_array_replace(const GPtrArray *sources, const char *folder, GError **error) {
  return write_all(sources, folder, G_FILE_SET_CONTENTS_CONSISTENT, error);
}
