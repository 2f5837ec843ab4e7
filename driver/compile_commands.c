#include "driver/compile_commands.h"

#include "base/error.h"
#include "base/json.h"
#include "base/shell.h"

#include <stdlib.h>

static const char *member(const json_t *entry, const char *key) {
  const char *text = json_string_value(json_object_get(entry, key));
  return text ? text : "";
}

/* Appends the -I, -D and -std among a command's words to `notes`. CMake puts nvcc's include folders
 * into an --options-file, so that is read too, from `folder`; but not one that it names in turn. */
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

gboolean compile_commands_add_flags(Options *options, GError **error) {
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
