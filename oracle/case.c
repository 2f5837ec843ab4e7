#include "oracle/case.h"

#include "grammar/notes.h"

Case *case_new(GPtrArray *sources, Source *launch, GHashTable *data) {
  Case *self = g_atomic_rc_box_new(Case);
  *self =
      (Case){g_ptr_array_ref(sources), launch ? source_ref(launch) : NULL, g_hash_table_ref(data)};
  return self;
}

Case *case_ref(Case *self) { return g_atomic_rc_box_acquire(self); }

static void case_clear(gpointer data) {
  Case *self = data;
  g_ptr_array_unref(self->sources);
  g_clear_pointer(&self->launch, source_unref);
  g_hash_table_unref(self->data);
}

void case_unref(Case *self) { g_atomic_rc_box_release_full(self, case_clear); }

guint case_text_count(const Case *self) { return self->sources->len + (self->launch != NULL); }

Source *case_text(const Case *self, guint index) {
  return index < self->sources->len ? self->sources->pdata[index] : self->launch;
}

guint case_find(const Case *self, const char *name) {
  guint index = self->sources->len - 1;
  while (index && g_strcmp0(case_text(self, index)->name, name) != 0) index--;
  return index;
}

gboolean case_has_same_sources(const Case *self, const Case *other) {
  gboolean same = self->sources->len == other->sources->len;
  for (guint i = 0; same && i < self->sources->len; i++) {
    const Source *ours = case_text(self, i), *theirs = case_text(other, i);
    same = ours->length == theirs->length && memcmp(ours->text, theirs->text, ours->length) == 0;
  }
  return same;
}

Case *case_with_texts(const Case *self, const GPtrArray *texts) {
  g_autoptr(GPtrArray) sources = source_array_new();
  for (guint i = 0; i < self->sources->len; i++)
    g_ptr_array_add(sources, source_ref(texts->pdata[i]));
  return case_new(sources, self->launch ? texts->pdata[sources->len] : NULL, self->data);
}

GHashTable *case_copy_data(const Case *self) {
  GHashTable *data =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  GHashTableIter files;
  g_hash_table_iter_init(&files, self->data);
  for (gpointer name, bytes; g_hash_table_iter_next(&files, &name, &bytes);)
    g_hash_table_insert(data, g_strdup(name), g_bytes_ref(bytes));
  return data;
}

/* Whether a header is empty, and no source has its name. */
static gboolean is_unused(const Case *self, const Source *header) {
  g_autofree char *name = g_path_get_basename(header->name);
  gboolean unused = !header->text[strspn(header->text, " \t\r\n")];
  for (guint i = 0; unused && i < self->sources->len; i++)
    unused = !strstr(case_text(self, i)->text, name);
  return unused;
}

GPtrArray *case_files(const Case *self, const char *options) {
  GPtrArray *files = source_array_new();
  for (guint i = 0; i < self->sources->len; i++) {
    Source *source = self->sources->pdata[i];
    if (i && self->launch && is_unused(self, source)) continue;
    gboolean noted = i == 0 && self->launch;
    g_ptr_array_add(files, noted ? notes_write(source, self->launch, options) : source_ref(source));
  }
  GHashTableIter data;
  g_hash_table_iter_init(&data, self->data);
  for (gpointer name, bytes; g_hash_table_iter_next(&data, &name, &bytes);) {
    g_autofree char *escaped = g_strescape(name, NULL);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", escaped);
    if (!self->launch || strstr(self->launch->text, quoted))
      g_ptr_array_add(files,
                      source_new(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
  }
  return files;
}
