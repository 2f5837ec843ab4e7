#include "oracle/builtin/outside_code.h"

#include "grammar/includes.h"

#define PRE_INCLUDE "--include="

typedef struct {
  const char *const *flags;
  GPtrArray *found;
  GHashTable *paths; /* of the headers among those */
} HeaderReader;

static gboolean add_header(HeaderReader *self, const char *folder, const char *name) {
  g_autofree char *path = g_canonicalize_filename(name, folder), *text = NULL;
  gsize length;
  if (g_hash_table_contains(self->paths, path)) return TRUE;
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(path, &text, &length, NULL))
    return FALSE;
  g_ptr_array_add(self->found, source_new(path, text, (gssize)length));
  return g_hash_table_add(self->paths, g_steal_pointer(&path));
}

static gboolean is_held(const GPtrArray *sources, const char *name) {
  for (guint i = 0; i < sources->len; i++) {
    const char *held = ((const Source *)sources->pdata[i])->name;
    if (g_str_equal(held, name) ||
        (g_str_has_suffix(held, name) && held[strlen(held) - strlen(name) - 1] == '/'))
      return TRUE;
  }
  return FALSE;
}

/* `sources` are the case's if `includer` is one of them, and else NULL. */
static void add_includes(HeaderReader *self, Source *includer, const GPtrArray *sources) {
  if (!strstr(includer->text, "include")) return;
  g_autoptr(Tokens) tokens = tokens_new(includer);
  g_autofree char *folder = g_path_get_dirname(includer->name);
  for (Include include = {0}; include_next(tokens, &include);) {
    g_autofree char *name = include_name(tokens, &include);
    if (!name) continue;
    gboolean is_found = include.form == INCLUDE_QUOTED &&
                        (sources ? is_held(sources, name) : add_header(self, folder, name));
    for (const char *const *flag = self->flags; *flag && !is_found; flag++)
      is_found = g_str_has_prefix(*flag, "-I/") && add_header(self, *flag + 2, name);
  }
}

GPtrArray *outside_code_read(const GPtrArray *sources, const char *const *flags) {
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  HeaderReader self = {flags, source_array_new(), paths};
  gboolean has_folders = FALSE;
  for (; *flags; flags++) {
    has_folders |= g_str_has_prefix(*flags, "-I");
    if (g_str_has_prefix(*flags, PRE_INCLUDE))
      add_header(&self, NULL, *flags + strlen(PRE_INCLUDE));
  }
  for (guint i = 0; has_folders && i < sources->len; i++)
    add_includes(&self, sources->pdata[i], sources);
  for (guint i = 0; i < self.found->len; i++) add_includes(&self, self.found->pdata[i], NULL);
  for (flags = self.flags; *flags; flags++)
    if (g_str_has_prefix(*flags, "-D") && strchr(*flags, '='))
      g_ptr_array_add(self.found, source_new(*flags, strchr(*flags, '=') + 1, -1));
  return self.found;
}
