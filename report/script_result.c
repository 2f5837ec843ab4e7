#include "report/script_result.h"

static gboolean append_new_name(const GMatchInfo *match, GString *result, gpointer names) {
  g_autofree char *word = g_match_info_fetch(match, 1);
  const char *new = g_hash_table_lookup(names, word);
  g_string_append(result, new ? new : word);
  return FALSE;
}

/* Replaces each match of the pattern by the new name of its first group, if `names` has one. */
static char *replace_matches(const char *pattern, const char *text, GHashTable *names) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_replace_eval(regex, text, -1, 0, 0, append_new_name, names, NULL);
}

/* The new names of the files, by their old paths and base names; empty unless `anonymize`. A script
 * knows the files by their names, so they are renamed only after the last test. */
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

/* Replaces the names of the case's files, with any folders, wherever they follow the pattern
 * `before`. */
static char *replace_file_names(const Case *subject, const char *text, GHashTable *names,
                                const char *before) {
  g_autoptr(GString) pattern = g_string_new(before);
  for (guint i = 0; i < subject->sources->len; i++) {
    g_autofree char *base = g_path_get_basename(case_text(subject, i)->name);
    g_autofree char *escaped = g_regex_escape_string(base, -1);
    g_string_append_printf(pattern, "%s%s", i ? "|" : "(?:[\\w.-]+/)*(?<![\\w-])(", escaped);
  }
  g_string_append(pattern, ")\\b");
  return g_hash_table_size(names) ? replace_matches(pattern->str, text, names) : g_strdup(text);
}

void script_result_ship(const InterestingCase *interesting, const Privacy *privacy,
                        const Renaming *renaming, ReportSection *section) {
  const Case *subject = interesting->subject;
  g_autoptr(GHashTable) names = name_files(subject, renaming != NULL);
  for (guint i = 0; i < subject->sources->len; i++) {
    const Source *source = case_text(subject, i);
    const char *new = g_hash_table_lookup(names, source->name);
    g_autofree char *name = g_strconcat("case/", new ? new : source->name, NULL);
    g_autofree char *text = replace_file_names(subject, source->text, names, "include\\s*[\"<]\\K");
    g_ptr_array_add(section->files, source_new(name, text, -1));
    json_t *item = values_add_item(section->values, "sources");
    values_set_text(item, "name", name);
    values_set_text(item, "text", text);
  }
  const char *message = interesting->judgement->message;
  g_autofree char *scrubbed = privacy_scrub(privacy, message ? message : "");
  g_autofree char *output = replace_file_names(subject, scrubbed, names, "");
  values_take_text(section->values, "output",
                   renaming ? replace_matches("(\\w+)", output, renaming->names)
                            : g_strdup(output));
}
