#include "tests/support/case_file.h"

#define MARK "// here"

GStrv case_file_read(const char *path) {
  g_autofree char *whole = g_build_filename(CUREDUCE_ROOT, path, NULL), *text = NULL;
  g_assert_true(g_file_get_contents(whole, &text, NULL, NULL));
  g_auto(GStrv) cases = g_strsplit(text, "\n//// ", -1);
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  for (char **one = cases + 1; *one; one++) {
    g_auto(GStrv) parts = g_strsplit(*one, "\n", 2);
    g_strv_builder_addv(all, (const char **)parts);
  }
  return g_strv_builder_end(all);
}

void assert_contains(const char *text, const char *part) {
  g_assert_nonnull(text);
  if (!strstr(text, part)) g_error("\"%s\" lacks \"%s\"", text, part);
}

void case_file_assert_mark(const char *text, guint line, const char *message) {
  const char *mark = strstr(text, MARK);
  if (!mark) return;
  guint marked = 1;
  for (const char *at = text; at < mark; at++) marked += *at == '\n';
  g_assert_cmpuint(line, ==, marked);
  if (!g_str_has_prefix(mark, MARK ": ")) return;
  mark += strlen(MARK ": ");
  g_autofree char *words = g_strndup(mark, strcspn(mark, "\n"));
  assert_contains(message, words);
}
