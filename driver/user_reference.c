#include "driver/user_reference.h"

#include "base/shell.h"
#include "grammar/launch_syntax.h"
#include "grammar/unit.h"

#define HOST "host"

const char *user_reference_host_code(const Options *options) {
  const char *text = options->reference;
  if (!text) return NULL;
  text += strspn(text, " \t");
  if (!g_str_has_prefix(text, HOST)) return NULL;
  text += strlen(HOST);
  return !*text || g_ascii_isspace(*text) ? text + strspn(text, " \t\n") : NULL;
}

gboolean user_reference_is_given(const Options *options) {
  return user_reference_host_code(options) || (options->expected && *options->expected);
}

GStrv user_reference_expected_names(const Options *options) {
  GPtrArray *names = g_ptr_array_new();
  for (char **given = options->expected; given && *given; given++) {
    g_autofree char *name = g_strndup(*given, strcspn(*given, "="));
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
      g_ptr_array_add(names, g_steal_pointer(&name));
  }
  g_ptr_array_add(names, NULL);
  return (GStrv)g_ptr_array_free(names, FALSE);
}

char *user_reference_file_name(const char *buffer) {
  return g_strcanon(g_strconcat(buffer, ".expected", NULL),
                    G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.", '-');
}

const char *user_reference_path(const Options *options, const char *buffer) {
  const char *path = NULL;
  for (char **given = options->expected; given && *given; given++)
    if (g_str_has_prefix(*given, buffer) && (*given)[strlen(buffer)] == '=')
      path = *given + strlen(buffer) + 1;
  return path;
}

Source *user_reference_append(Source *launch, const char *const *names, const char *host_code) {
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(launch, NULL);
  g_autoptr(GString) text =
      g_string_new_len(launch->text, syntax ? syntax->reference_start : launch->length);
  for (; *names; names++) {
    g_autofree char *file = user_reference_file_name(*names);
    g_string_append_printf(text, "\nexpected %s = file(\"%s\");", *names, file);
  }
  if (host_code) g_string_append_printf(text, "\n" HOST " %s", host_code);
  return source_new(launch->name, text->str, text->len);
}

Source *user_reference_append_all(const Options *options, Source *launch) {
  if (!user_reference_is_given(options)) return source_ref(launch);
  g_auto(GStrv) names = user_reference_expected_names(options);
  return user_reference_append(launch, (const char **)names, user_reference_host_code(options));
}

void user_reference_append_options(GString *command, const Options *options) {
  if (user_reference_host_code(options)) {
    shell_append(command, "--reference");
    shell_append(command, options->reference);
  }
  for (char **given = options->expected; given && *given; given++) {
    shell_append(command, "--expected");
    shell_append(command, *given);
  }
}

void user_reference_join_sources(GPtrArray *sources) {
  g_autoptr(Source) main = source_ref(sources->pdata[0]);
  g_autoptr(GString) text = g_string_new_len(main->text, main->length);
  g_autoptr(GString) up = g_string_new(NULL);
  for (const char *at = main->name; (at = strchr(at, '/')); at++) g_string_append(up, "../");
  for (guint i = 1; i < sources->len; i++)
    if (unit_is_separate(sources, i))
      g_string_append_printf(text, "\n#include \"%s%s\"\n", up->str,
                             ((const Source *)sources->pdata[i])->name);
  source_unref(sources->pdata[0]);
  sources->pdata[0] = source_new(main->name, text->str, text->len);
}
