#include "report/vocabulary.h"

GStrv vocabulary_split(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *found = g_ptr_array_new();
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_ptr_array_add(found, g_match_info_fetch(match, 0));
  g_ptr_array_add(found, NULL);
  return (GStrv)g_ptr_array_free(found, FALSE);
}

static void add_words(Vocabulary *self, const char *text) {
  /* In a string, an escape or a conversion ends where the next word begins. */
  g_auto(GStrv) words = vocabulary_split("(?:\\\\[nt]|%[-\\d.]*l*[a-z])?\\K" VOCABULARY_WORD, text);
  for (char **word = words; *word; word++) g_hash_table_add(self, g_ascii_strdown(*word, -1));
}

Vocabulary *vocabulary_new(const GPtrArray *files) {
  Vocabulary *self = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < files->len; i++) {
    const Source *file = files->pdata[i];
    add_words(self, file->name);
    add_words(self, file->text);
  }
  return self;
}

gboolean vocabulary_has(Vocabulary *self, const char *word) {
  g_autofree char *lower = g_ascii_strdown(word, -1);
  return g_hash_table_contains(self, lower);
}
