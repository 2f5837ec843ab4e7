#include "report/script_result.h"

static gboolean respell(const GMatchInfo *match, GString *result, gpointer names) {
  g_autofree char *word = g_match_info_fetch(match, 0);
  const char *new = g_hash_table_lookup(names, word);
  g_string_append(result, new ? new : word);
  return FALSE;
}

static char *replace_matches(const char *pattern, const char *text, GHashTable *names) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval(regex, text, -1, 0, 0, respell, names, NULL);
}

/* A script knows the files by their names, so they are renamed only now. */
static GHashTable *name_files(const Case *subject, gboolean anonymize) {
  GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; anonymize && i < subject->sources->len; i++) {
    const char *name = case_text(subject, i)->name;
    g_autofree char *base = g_path_get_basename(name);
    const char *dot = strrchr(base, '.');
    char *new =
        g_strdup_printf("file%u%s", i + 1, dot && dot != base && strlen(dot) < 6 ? dot : "");
    g_hash_table_insert(names, g_strdup(name), new);
    if (!g_hash_table_contains(names, base))
      g_hash_table_insert(names, g_strdup(base), g_strdup(new));
  }
  return names;
}

static char *respell_files(const Case *subject, const char *text, GHashTable *names,
                           const char *before) {
  g_autoptr(GString) pattern = g_string_new(before);
  for (guint i = 0; i < subject->sources->len; i++) {
    g_autofree char *base = g_path_get_basename(case_text(subject, i)->name);
    g_autofree char *escaped = g_regex_escape_string(base, -1);
    g_string_append_printf(pattern, "%s%s", i ? "|" : "(?:[\\w.-]+/)*(?<![\\w-])(", escaped);
  }
  g_string_append(pattern, ")\\b");
  g_autoptr(GRegex) regex = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
  if (!g_hash_table_size(names)) return g_strdup(text);
  g_autoptr(GMatchInfo) match = NULL;
  GString *result = g_string_new(NULL);
  int copied = 0, start = 0, end = 0;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *base = g_match_info_fetch(match, 1);
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_string_append_len(result, text + copied, start - copied);
    g_string_append(result, g_hash_table_lookup(names, base));
    copied = end;
  }
  return g_string_free(g_string_append(result, text + copied), FALSE);
}

void script_result_ship(const InterestingCase *interesting, const Privacy *privacy,
                        const Renaming *renaming, ReportSection *section) {
  const Case *subject = interesting->subject;
  g_autoptr(GHashTable) names = name_files(subject, renaming != NULL);
  for (guint i = 0; i < subject->sources->len; i++) {
    const Source *source = case_text(subject, i);
    const char *new = g_hash_table_lookup(names, source->name);
    g_autofree char *name = g_strconcat("case/", new ? new : source->name, NULL);
    g_autofree char *text = respell_files(subject, source->text, names, "include\\s*[\"<]\\K");
    g_ptr_array_add(section->files, source_new(name, text, -1));
    json_t *item = add_item(section->values, "sources");
    set_text(item, "name", name);
    set_text(item, "text", text);
  }
  const char *message = interesting->judgement->message;
  g_autofree char *scrubbed = privacy_scrub(privacy, message ? message : "");
  g_autofree char *output = respell_files(subject, scrubbed, names, "");
  set_taken(section->values, "output",
            renaming ? replace_matches("\\w+", output, renaming->names) : g_strdup(output));
}
