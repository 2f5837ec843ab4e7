#include "grammar/provenance.h"

/* The name is escaped as in a URI, so that it cannot end the comment. */
void provenance_append(GString *text, Provenance from) {
  g_string_append_uri_escaped(g_string_append(text, PROVENANCE_OPENING), from.file, "/", TRUE);
  g_string_append_printf(text, ":%u */ ", from.line);
}

GArray *provenance_read(const Source *source, GStringChunk *names) {
  g_autoptr(GRegex) regex =
      g_regex_new("^\\Q" PROVENANCE_OPENING "\\E([^ :]+):(\\d+) \\*/", G_REGEX_RAW, 0, NULL);
  g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(Provenance));
  g_auto(GStrv) texts = g_strsplit(source->text, "\n", -1);
  Provenance from = {g_string_chunk_insert_const(names, source->name), 1};
  gboolean found = FALSE;
  for (char **text = texts; *text; text++, from.line++) {
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, *text, 0, &match)) {
      g_auto(GStrv) parts = g_match_info_fetch_all(match);
      g_autofree char *file = g_uri_unescape_string(parts[1], NULL);
      from = (Provenance){g_string_chunk_insert_const(names, file ? file : parts[1]),
                          (guint)g_ascii_strtoull(parts[2], NULL, 10)};
      found = TRUE;
    }
    g_array_append_val(lines, from);
  }
  return found ? g_steal_pointer(&lines) : NULL;
}

gboolean provenance_is_library(const char *path) {
  return (strstr(path, "/cub/") && g_str_has_suffix(path, ".cuh")) ||
         (strstr(path, "/thrust/") &&
          (g_str_has_suffix(path, ".h") || g_str_has_suffix(path, ".inl"))) ||
         (strstr(path, "/Kokkos_") && g_str_has_suffix(path, ".hpp"));
}
