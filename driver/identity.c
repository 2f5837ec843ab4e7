#include "driver/identity.h"

#include "driver/user_reference.h"

#include <stdlib.h>

/* A program's build ID lies well within these bytes. */
enum { CHECKSUM_BYTES = 1 << 20 };

#define COMPILERS                                                                                  \
  "^([\\w.]+-)*(\\w*cc|\\w*\\+\\+|clang|\\w*fortran|flang|if(ort|x)|icp?x|nvc|ptxas|julia|python)" \
  "[-\\d.]*$"

static void digest_text(GChecksum *digest, const char *text, gsize length) {
  g_checksum_update(digest, (const guchar *)&length, sizeof length);
  g_checksum_update(digest, (const guchar *)text, length);
}

/* Names a folder relative to the input's folder or the current one, if it lies in one of them. */
static char *name_nearby(const Task *task, const char *folder) {
  if (!g_path_is_absolute(folder)) return g_strdup(folder);
  g_autoptr(GFile) file = g_file_new_for_path(folder);
  const char *bases[] = {task->input->folder, "."};
  for (guint i = 0; i < G_N_ELEMENTS(bases); i++) {
    g_autoptr(GFile) base = g_file_new_for_path(bases[i]);
    g_autofree char *below = g_file_get_relative_path(base, file);
    if (below || g_file_equal(base, file)) return g_strconcat(i ? "./" : "<input>/", below, NULL);
  }
  return g_strdup(folder);
}

static GStrv relative_flags(const Task *task) {
  g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
  for (const char *const *flag = task->settings.flags; *flag; flag++)
    if (!g_str_has_prefix(*flag, "-I")) g_strv_builder_add(flags, *flag);
  for (char **folder = task->options->includes; folder && *folder; folder++) {
    g_autofree char *name = name_nearby(task, *folder);
    g_strv_builder_add_many(flags, "-I", name, NULL);
  }
  return g_strv_builder_end(flags);
}

char *identity_digest(const Task *task, gboolean portable) {
  g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
  OracleSettings settings = task->settings;
  g_auto(GStrv) flags = relative_flags(task);
  if (portable) settings.flags = (const char **)flags;
  g_autofree char *options = options_format(task->options, &settings);
  g_autofree char *script = NULL;
  gsize script_length = 0;
  if (task->options->oracle)
    g_file_get_contents(task->options->oracle, &script, &script_length, NULL);
  g_autofree char *mode = g_strdup_printf("%s %d %s", options, task->options->no_guards,
                                          task->input->launch ? task->input->launch->text : "");
  digest_text(digest, mode, strlen(mode));
  const char *host_code = user_reference_host_code(task->options);
  if (host_code) digest_text(digest, host_code, strlen(host_code));
  digest_text(digest, script ? script : "", script_length);
  Script commands = task->script;
  commands.path = NULL;
  g_autofree char *rest = script_text(&commands);
  if (*rest) digest_text(digest, rest, strlen(rest));
  for (char **word = task->options->arguments; word && *word; word++)
    digest_text(digest, *word, strlen(*word));
  const char *recording = task->options->recording;
  if (recording) digest_text(digest, recording, strlen(recording));
  g_autoptr(GPtrArray) files = case_files(task->input->test_case, NULL);
  for (guint i = 0; i < files->len; i++) {
    const Source *file = files->pdata[i];
    digest_text(digest, file->name, strlen(file->name));
    digest_text(digest, file->text, file->length);
  }
  return g_strdup(g_checksum_get_string(digest));
}

/* Describes a file by its name, size and a checksum. Its path and its time differ between the
 * machines of a cluster. */
static void add_file(GString *tools, const char *path) {
  g_autofree char *real = path ? realpath(path, NULL) : NULL;
  g_autoptr(GMappedFile) file = real ? g_mapped_file_new(real, FALSE, NULL) : NULL;
  if (!file) return;
  gsize size = g_mapped_file_get_length(file);
  g_autofree char *name = g_path_get_basename(real);
  g_autofree char *checksum = g_compute_checksum_for_data(
      G_CHECKSUM_MD5, (const guchar *)g_mapped_file_get_contents(file), MIN(size, CHECKSUM_BYTES));
  g_string_append_printf(tools, "%s: %" G_GSIZE_FORMAT " bytes, %.8s\n", name, size, checksum);
}

static void add_named_compilers(GString *tools, const char *text) {
  g_auto(GStrv) words = script_words(text);
  for (char **word = words; *word; word++) {
    const char *name = strrchr(*word, '/') ? strrchr(*word, '/') + 1 : *word;
    if ((name != *word && **word != '/') || !g_regex_match_simple(COMPILERS, name, G_REGEX_RAW, 0))
      continue;
    g_autofree char *path = g_find_program_in_path(*word);
    add_file(tools, path);
  }
  g_autoptr(Toolkit) toolkit =
      g_regex_match_simple("nvcc|nvrtc|ptxas|cureduce check", text, G_REGEX_RAW, 0)
          ? toolkit_find(NULL, NULL)
          : NULL;
  if (toolkit) add_file(tools, toolkit->nvrtc);
}

char *identity_tools(const Task *task) {
  GString *tools = g_string_new(NULL);
  const Toolchain *toolchain = task->toolchain;
  if (toolchain)
    g_string_append_printf(tools, "suspect: %s, sm_%s\n", toolchain->suspect->text,
                           toolchain->arch);
  for (guint i = 0; toolchain && i < toolchain->toolkits->len; i++)
    add_file(tools, ((const Toolkit *)toolchain->toolkits->pdata[i])->nvrtc);
  add_file(tools, task->options->recording);
  const char *path = task->script.path;
  g_autofree char *found =
      path && !g_file_test(path, G_FILE_TEST_EXISTS) ? g_find_program_in_path(path) : NULL;
  add_file(tools, found);
  g_autofree char *text = script_text(&task->script);
  add_named_compilers(tools, text);
  return g_string_free(tools, FALSE);
}
