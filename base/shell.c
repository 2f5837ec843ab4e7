#include "base/shell.h"

void shell_append(GString *line, const char *word) {
  gboolean plain = g_regex_match_simple("^[\\w+=,.:/-]+\\z", word, G_REGEX_RAW, 0);
  g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);
  g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
}

char *shell_join(const char *const *words) {
  GString *line = g_string_new(NULL);
  for (; *words; words++) shell_append(line, *words);
  return g_string_free(line, FALSE);
}
