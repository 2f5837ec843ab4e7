#include "driver/project.h"

#include "base/error.h"
#include "base/json.h"
#include "base/shell.h"
#include "grammar/notes.h"
#include "grammar/tokens.h"
#include "grammar/unit.h"

#include <stdlib.h>

gboolean project_has_main(Source *source) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  for (guint i = 1; i < tokens->code->len; i++)
    if (tokens_is(tokens, i - 1, "int") && tokens_is(tokens, i, "main") &&
        tokens_is(tokens, i + 1, "("))
      return TRUE;
  return FALSE;
}

static gboolean is_passed_over(const char *folder) {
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
      if (!is_passed_over(path) && !list_folder(path, paths, error)) return FALSE;
    } else if (unit_has_suffix(name) ||
               g_regex_match_simple("\\.(cuh|h|hh|hpp|hxx|inl|inc|tpp)$", name, G_REGEX_RAW, 0)) {
      g_ptr_array_add(paths, g_steal_pointer(&path));
    }
  }
  return entries != NULL;
}

typedef enum {
  CLAIM_NONE,
  CLAIM_UNIT,
  CLAIM_HOST_MAIN,
  CLAIM_CUDA,
  CLAIM_KERNEL,
  CLAIM_MAIN,
  CLAIM_NOTES
} Claim;

/* How strong a file's claim is to be the main one. */
static Claim claim_of(const char *path) {
  g_autofree char *text = NULL;
  if (!unit_has_suffix(path) || !g_file_get_contents(path, &text, NULL, NULL)) return CLAIM_NONE;
  g_autoptr(Source) source = source_new(path, text, -1);
  g_autoptr(Notes) notes = notes_read(source);
  if (notes->launch || *notes->options) return CLAIM_NOTES;
  if (!g_str_has_suffix(path, ".cu"))
    return project_has_main(source) ? CLAIM_HOST_MAIN : CLAIM_UNIT;
  if (project_has_main(source)) return CLAIM_MAIN;
  return strstr(text, "__global__") ? CLAIM_KERNEL : CLAIM_CUDA;
}

/* A script does not care which file is first. */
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

gboolean project_list_files(Options *options, GError **error) {
  g_autoptr(GStrvBuilder) files = g_strv_builder_new();
  for (char **file = options->files; *file; file++) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(*file, G_FILE_TEST_IS_DIR)) {
      g_strv_builder_add(files, *file);
      continue;
    }
    if (!list_folder(*file, paths, error)) return FALSE;
    if (!paths->len) return FAIL(error, ERROR_INPUT, "%s has no C, C++ or CUDA file", *file);
    g_ptr_array_sort(paths, by_path);
    if (file == options->files && !put_main_first(paths, options, error)) return FALSE;
    for (guint i = 0; i < paths->len; i++) g_strv_builder_add(files, paths->pdata[i]);
  }
  g_strfreev(options->files);
  options->files = g_strv_builder_end(files);
  return TRUE;
}

static const char *member(const json_t *entry, const char *key) {
  const char *text = json_string_value(json_object_get(entry, key));
  return text ? text : "";
}

/* CMake puts nvcc's include folders into a file of options. Those that it names are not followed.
 */
static void add_flags(GString *notes, char **words, const char *folder) {
  static const char *const KEPT[][2] = {
      {"-isystem", "-I"}, {"-I", "-I"}, {"-D", "-D"}, {"-std", "--std"}, {"--std", "--std"}};
  for (char **word = words; word && *word; word++) {
    if (folder && word[1] &&
        g_strv_contains((const char *[]){"--options-file", "-optf", NULL}, *word)) {
      g_autofree char *path = g_canonicalize_filename(word[1], folder), *text = NULL;
      g_auto(GStrv) more = NULL;
      if (g_file_get_contents(path, &text, NULL, NULL) &&
          g_shell_parse_argv(text, NULL, &more, NULL))
        add_flags(notes, more, NULL);
    }
    for (guint i = 0; i < G_N_ELEMENTS(KEPT); i++) {
      if (!g_str_has_prefix(*word, KEPT[i][0])) continue;
      const char *value = *word + strlen(KEPT[i][0]);
      if (!*value && word[1]) value = *++word;
      value += *value == '=';
      if (g_str_has_prefix(value, "gnu++")) value += strlen("gnu++");
      /* -stdlib= and its like only begin alike. */
      if (!*value || g_str_has_prefix(*word, "-stdlib")) break;
      shell_append(notes, KEPT[i][1]);
      shell_append(notes, value);
      break;
    }
  }
}

static GStrv words_of(const json_t *entry) {
  GStrv words = NULL;
  if (g_shell_parse_argv(member(entry, "command"), NULL, &words, NULL)) return words;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  const json_t *arguments = json_object_get(entry, "arguments");
  for (gsize i = 0; json_is_string(json_array_get(arguments, i)); i++)
    g_strv_builder_add(builder, json_string_value(json_array_get(arguments, i)));
  return g_strv_builder_end(builder);
}

gboolean project_add_flags(Options *options, GError **error) {
  const char *given = options->compile_commands;
  if (!given) return TRUE;
  g_autofree char *path = g_file_test(given, G_FILE_TEST_IS_DIR)
                              ? g_build_filename(given, "compile_commands.json", NULL)
                              : g_strdup(given);
  json_error_t failure;
  g_autoptr(json_t) entries = json_load_file(path, 0, &failure);
  if (!entries) return FAIL(error, ERROR_INPUT, "%s: %s", path, failure.text);
  g_autofree char *main = realpath(options->files[0], NULL);
  for (gsize i = 0; main && i < json_array_size(entries); i++) {
    const json_t *entry = json_array_get(entries, i);
    g_autofree char *folder = g_canonicalize_filename(member(entry, "directory"), NULL);
    g_autofree char *file = g_canonicalize_filename(member(entry, "file"), folder);
    g_autofree char *real = realpath(file, NULL);
    if (g_strcmp0(real, main) != 0) continue;
    g_auto(GStrv) words = words_of(entry);
    g_autoptr(GString) notes = g_string_new(NULL);
    add_flags(notes, words, folder);
    return options_add_notes(options, notes->str, folder, error);
  }
  return FAIL(error, ERROR_INPUT, "%s has no entry for %s; give its flags with -I, -D and --std",
              path, options->files[0]);
}
