#include "driver/source_folder.h"

#include "base/error.h"
#include "grammar/main_function.h"
#include "grammar/notes.h"
#include "grammar/unit.h"

static gboolean is_skipped(const char *folder) {
  g_autofree char *cache = g_build_filename(folder, "CMakeCache.txt", NULL);
  g_autofree char *stats = g_build_filename(folder, "stats.json", NULL);
  return g_file_test(folder, G_FILE_TEST_IS_SYMLINK) || g_file_test(cache, G_FILE_TEST_EXISTS) ||
         g_file_test(stats, G_FILE_TEST_EXISTS);
}

static gboolean list_folder(const char *folder, GPtrArray *paths, GError **error) {
  g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (*name == '.') continue;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
      if (!is_skipped(path) && !list_folder(path, paths, error)) return FALSE;
    } else if (unit_has_suffix(name) ||
               g_regex_match_simple("\\.(cuh|h|hh|hpp|hxx|inl|inc|tpp)$", name, G_REGEX_RAW, 0)) {
      g_ptr_array_add(paths, g_steal_pointer(&path));
    }
  }
  return entries != NULL;
}

/* How likely a file is to be the main one, from least to most. */
typedef enum {
  CLAIM_NONE,
  CLAIM_UNIT,
  CLAIM_HOST_MAIN,
  CLAIM_CUDA,
  CLAIM_KERNEL,
  CLAIM_MAIN,
  CLAIM_NOTES
} Claim;

static Claim claim_of(const char *path) {
  g_autofree char *text = NULL;
  if (!unit_has_suffix(path) || !g_file_get_contents(path, &text, NULL, NULL)) return CLAIM_NONE;
  g_autoptr(Source) source = source_new(path, text, -1);
  g_autoptr(Notes) notes = notes_read(source);
  if (notes->launch || *notes->options) return CLAIM_NOTES;
  g_autoptr(Tokens) tokens = tokens_new(source);
  gboolean has_main = has_main_function(tokens);
  if (!g_str_has_suffix(path, ".cu")) return has_main ? CLAIM_HOST_MAIN : CLAIM_UNIT;
  if (has_main) return CLAIM_MAIN;
  return strstr(text, "__global__") ? CLAIM_KERNEL : CLAIM_CUDA;
}

/* A tie is an error, except with a script, which does not care which file is first. */
static gboolean put_main_first(GPtrArray *paths, const Options *options, GError **error) {
  guint best = 0, rival = 0;
  Claim strongest = CLAIM_NONE;
  for (guint i = 0; i < paths->len; i++) {
    Claim claim = claim_of(paths->pdata[i]);
    if (claim >= strongest) rival = i;
    if (claim > strongest) best = i;
    strongest = MAX(strongest, claim);
  }
  if (rival != best && !options->script)
    return FAIL(error, ERROR_INPUT,
                "both %s and %s could be the main file; name it before the folder",
                (char *)paths->pdata[best], (char *)paths->pdata[rival]);
  g_ptr_array_insert(paths, 0, g_ptr_array_steal_index(paths, best));
  return TRUE;
}

static int by_path(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

gboolean source_folder_expand(Options *options, GError **error) {
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (char **file = options->files; *file; file++) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(*file, G_FILE_TEST_IS_DIR)) {
      g_strv_builder_add(files, *file);
      continue;
    }
    if (!list_folder(*file, paths, error)) return FALSE;
    if (!paths->len && (file == options->files || !options->script))
      return FAIL(error, ERROR_INPUT, "%s has no C, C++ or CUDA file%s", *file,
                  options->script ? "; name the files to reduce before it" : "");
    g_ptr_array_sort(paths, by_path);
    if (file == options->files && !put_main_first(paths, options, error)) return FALSE;
    for (guint i = 0; i < paths->len; i++) g_strv_builder_add(files, paths->pdata[i]);
  }
  g_strfreev(options->files);
  options->files = g_strv_builder_end(files);
  return TRUE;
}
