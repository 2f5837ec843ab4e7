#include "report/flatten.h"

#include "grammar/tokens.h"

/* The name in the #include that begins at a token, or NULL. */
static char *included_at(const Tokens *tokens, guint index) {
  guint last = tokens_is(tokens, index, "#") && tokens_is(tokens, index + 1, "include")
                   ? tokens_line_end(tokens, index)
                   : 0;
  if (last < index + 2) return NULL;
  Range range = tokens_span(tokens, index + 2, last);
  return range.end - range.start > 2 && strchr("\"<", tokens->source->text[range.start])
             ? source_slice(tokens->source, (Range){range.start + 1, range.end - 1})
             : NULL;
}

/* The source that an #include in `from` means: beside that, else wherever the name fits. Or NULL.
 */
static Source *resolve(const Case *subject, const Source *from, const char *name) {
  g_autofree char *folder = g_path_get_dirname(from->name), *root = g_strconcat("/", folder, NULL);
  g_autofree char *beside = g_canonicalize_filename(name, root),
                  *tail = g_strconcat("/", name, NULL);
  Source *found = NULL;
  for (guint i = 0; i < subject->sources->len; i++) {
    Source *source = case_text(subject, i);
    g_autofree char *path = g_strconcat("/", source->name, NULL);
    if (g_str_equal(path, beside)) return source;
    if (!found && source != from && g_str_has_suffix(path, tail)) found = source;
  }
  return found;
}

/* Whether all of a file stands within `#ifndef X`, `#define X` and `#endif`. */
static gboolean has_guard(const Tokens *tokens) {
  if (!tokens_is(tokens, 1, "ifndef") || !tokens_is(tokens, 4, "define")) return FALSE;
  g_autofree char *name = tokens_text(tokens, 2);
  guint next = 2;
  for (int depth = 1; depth && next < tokens->code->len; next++)
    if (tokens_is(tokens, next - 1, "#") && tokens_at(tokens, next - 1)->starts_line)
      depth += tokens_is_any(tokens, next, "if ifdef ifndef") -
               tokens_is_any(tokens, next, depth > 1 ? "endif" : "endif else elif");
  return tokens_is(tokens, 5, name) && next == tokens->code->len;
}

/* `closed` holds the sources that are being included, and those that may be only once. */
static void append_source(GString *text, const Case *subject, Source *source, GHashTable *closed) {
  if (!g_hash_table_add(closed, source)) return;
  g_autoptr(Tokens) tokens = tokens_new(source);
  guint copied = 0;
  gboolean once = has_guard(tokens);
  for (guint i = 0; i < tokens->code->len; i++) {
    g_autofree char *name = included_at(tokens, i);
    Source *header = name ? resolve(subject, source, name) : NULL;
    gboolean pragma = tokens_is(tokens, i, "#") && tokens_is(tokens, i + 1, "pragma") &&
                      tokens_is(tokens, i + 2, "once");
    if (!header && !pragma) continue;
    Range line = tokens_span(tokens, i, tokens_line_end(tokens, i));
    g_string_append_len(text, source->text + copied, line.start - copied);
    copied = line.end;
    once |= pragma;
    if (header) append_source(text, subject, header, closed);
  }
  g_string_append_printf(text, "%s\n", source->text + copied);
  if (!once) g_hash_table_remove(closed, source);
}

static gboolean has_word(const GString *text, const char *word) {
  g_autoptr(Source) source = source_new("", text->str, text->len);
  g_autoptr(Tokens) tokens = tokens_new(source);
  for (guint i = 0; i < tokens->code->len; i++)
    if (tokens_is(tokens, i, word)) return TRUE;
  return FALSE;
}

/* One macro may mention another, so this goes on until none is added. The last definition wins. */
static void prepend_macros(GString *text, const char *const *flags) {
  g_autoptr(GHashTable) defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint before = G_MAXUINT; before != g_hash_table_size(defined);) {
    before = g_hash_table_size(defined);
    for (guint i = g_strv_length((char **)flags); i-- > 0;) {
      if (!g_str_has_prefix(flags[i], "-D")) continue;
      g_auto(GStrv) parts = g_strsplit(flags[i] + 2, "=", 2);
      g_autofree char *name = g_strndup(flags[i] + 2, strcspn(flags[i] + 2, "=("));
      if (!has_word(text, g_str_equal(name, "NDEBUG") ? "assert" : name) ||
          !g_hash_table_add(defined, g_strdup(name)))
        continue;
      g_autofree char *line =
          g_strdup_printf("#define %s %s\n", parts[0], parts[1] ? parts[1] : "1");
      g_string_prepend(text, line);
    }
  }
}

Case *flatten(const Case *subject, const char *const *flags, const char *name) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GHashTable) closed = g_hash_table_new(NULL, NULL);
  append_source(text, subject, case_text(subject, 0), closed);
  prepend_macros(text, flags);
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new(name, text->str, text->len));
  return case_new(sources, subject->launch, subject->data);
}

static gboolean is_in_include_folder(const char *name, const char *const *flags) {
  for (; *flags; flags++) {
    g_autofree char *path =
        g_str_has_prefix(*flags, "-I") ? g_build_filename(*flags + 2, name, NULL) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR)) return TRUE;
  }
  return FALSE;
}

GStrv flatten_missing(const Case *subject, const char *const *flags) {
  g_autoptr(GStrvBuilder) missing = g_strv_builder_new();
  for (guint file = 0; file < subject->sources->len; file++) {
    g_autoptr(Tokens) tokens = tokens_new(case_text(subject, file));
    for (guint i = 0; i < tokens->code->len; i++) {
      g_autofree char *name = included_at(tokens, i);
      if (name && !resolve(subject, tokens->source, name) && is_in_include_folder(name, flags))
        g_strv_builder_add(missing, name);
    }
  }
  return g_strv_builder_end(missing);
}
