#include "oracle/sides/outside_code.h"

#include "grammar/includes.h"
#include "oracle/sides/flags.h"

typedef struct {
  GPtrArray *folders; /* the user's own, of -I */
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

gboolean outside_code_is_system_folder(const char *folder) {
  static const char *const PROOFS[] = {"cuda_runtime.h", "cub/version.cuh", "stdio.h"};
  for (guint i = 0; i < G_N_ELEMENTS(PROOFS); i++) {
    g_autofree char *proof = g_build_filename(folder, PROOFS[i], NULL);
    if (g_file_test(proof, G_FILE_TEST_IS_REGULAR)) return TRUE;
  }
  return FALSE;
}

static gboolean add_from_folders(HeaderReader *self, const char *name) {
  for (guint i = 0; i < self->folders->len; i++)
    if (add_header(self, self->folders->pdata[i], name)) return TRUE;
  return FALSE;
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
    if (!is_found) add_from_folders(self, name);
  }
}

GPtrArray *outside_code_read(const GPtrArray *sources, const char *const *flags) {
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) folders = g_ptr_array_new();
  HeaderReader self = {folders, source_array_new(), paths};
  for (const char *const *flag = flags; *flag; flag++)
    if (g_str_has_prefix(*flag, "-I/") && !outside_code_is_system_folder(*flag + 2))
      g_ptr_array_add(folders, (char *)*flag + 2);
  for (const char *const *flag = flags; *flag; flag++) {
    if (!g_str_has_prefix(*flag, FLAG_PRE_INCLUDE)) continue;
    const char *name = *flag + strlen(FLAG_PRE_INCLUDE);
    if (!add_header(&self, NULL, name)) add_from_folders(&self, name);
  }
  for (guint i = 0; folders->len && i < sources->len; i++)
    add_includes(&self, sources->pdata[i], sources);
  for (guint i = 0; i < self.found->len; i++) add_includes(&self, self.found->pdata[i], NULL);
  for (; *flags; flags++)
    if (g_str_has_prefix(*flags, "-D") && strchr(*flags, '='))
      g_ptr_array_add(self.found, source_new(*flags, strchr(*flags, '=') + 1, -1));
  return self.found;
}
