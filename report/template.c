#include "report/template.h"

#include "base/embedded.h"

typedef struct Scope {
  const json_t *value;
  const struct Scope *outer;
} Scope;

typedef struct {
  const char *name;
  GString *text;
} Page;

static const json_t *look_up(const Scope *scope, const char *path) {
  if (g_str_equal(path, ".")) return scope->value;
  g_auto(GStrv) keys = g_strsplit(path, ".", -1);
  while (scope->outer && !json_object_get(scope->value, keys[0])) scope = scope->outer;
  const json_t *value = scope->value;
  for (char **key = keys; *key; key++) value = json_object_get(value, *key);
  return value;
}

/* Appends at least `least` backticks, and more than any run of them in `content`. */
static void append_fence(GString *text, const char *content, gsize least) {
  for (const char *at = content; (at = strchr(at, '`')); at += strspn(at, "`"))
    least = MAX(least, strspn(at, "`") + 1);
  while (least--) g_string_append_c(text, '`');
}

static void append_block(GString *text, const char *content, const char *language) {
  append_fence(text, content, 3);
  g_string_append_printf(text, "%s\n%s%s", language, content,
                         g_str_has_suffix(content, "\n") ? "" : "\n");
  append_fence(text, content, 3);
}

/* Appends a code span. In a table's row, a bar is escaped: even in a code span it would end the
 * cell. */
static void append_code(GString *text, const char *content) {
  const char *line = strrchr(text->str, '\n'), *padding = strchr(content, '`') ? " " : "";
  g_autoptr(GString) code = g_string_new(content);
  if (line && line[1] == '|') g_string_replace(code, "|", "\\|", 0);
  append_fence(text, content, 1);
  g_string_append_printf(text, "%s%s%s", padding, g_strdelimit(code->str, "\r\n", ' '), padding);
  append_fence(text, content, 1);
}

static void append_markdown(GString *text, const char *content) {
  for (const char *at = content; *at; at++) {
    gboolean within_word = at > content && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
    if (strchr("\\`*[]<>|#&~@$", *at) || (*at == '_' && !within_word))
      g_string_append_c(text, '\\');
    g_string_append_c(text, g_ascii_iscntrl(*at) ? ' ' : *at);
  }
}

static void append_value(const Page *page, const json_t *value, const char *filter) {
  g_autofree char *number =
      json_is_integer(value) ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
                             : NULL;
  const char *given = number ? number : json_string_value(value);
  if (!given) return;
  gboolean html = g_str_has_suffix(page->name, ".html"),
           markdown = g_str_has_suffix(page->name, ".md");
  g_autofree char *content = html || markdown ? g_utf8_make_valid(given, -1) : g_strdup(given);
  g_autofree char *markup = html && !filter ? g_markup_escape_text(content, -1) : NULL;
  if (!filter && markdown)
    append_markdown(page->text, content);
  else if (!filter || g_str_equal(filter, "raw"))
    g_string_append(page->text, markup ? markup : content);
  else if (g_str_equal(filter, "line"))
    g_string_append(page->text, g_strdelimit(content, "\r\n", ' '));
  else if (g_str_equal(filter, "code"))
    append_code(page->text, content);
  else
    append_block(page->text, content, filter + strlen("block") + (strchr(filter, ' ') != NULL));
}

/* Renders up to the end of the current section, and returns what follows that. Without a scope it
 * only skips. */
static const char *render(const Page *page, const char *at, const Scope *scope) {
  for (const char *open; (open = strstr(at, "{{"));) {
    while (open[2] == '{') open++;
    if (scope) g_string_append_len(page->text, at, open - at);
    const char *close = strstr(open, "}}");
    g_autofree char *tag = g_strndup(open + 2, close - open - 2);
    at = close + 2;
    if (*tag == '/') return at;
    if (*tag != '#' && *tag != '^') {
      g_auto(GStrv) parts = g_strsplit(tag, "|", 2);
      if (scope) append_value(page, look_up(scope, parts[0]), parts[1]);
      continue;
    }
    const json_t *value = scope ? look_up(scope, tag + 1) : NULL;
    gboolean shown = scope && values_is_true(value) == (*tag == '#');
    if (shown && *tag == '^') render(page, at, scope);
    for (gsize i = 0; shown && *tag == '#' && i < MAX(json_array_size(value), 1); i++)
      render(page, at, &(Scope){json_is_array(value) ? json_array_get(value, i) : value, scope});
    at = render(page, at, NULL);
  }
  if (scope) g_string_append(page->text, at);
  return strchr(at, '\0');
}

char *template_render(const char *name, const json_t *values) {
  g_autofree char *path = g_strconcat("/report/embedded/", name, NULL);
  g_autoptr(GBytes) bytes = g_resource_lookup_data(embedded_get_resource(), path, 0, NULL);
  g_autoptr(GRegex) lone = g_regex_new("^ *((?:{{[#^/][^}]*}})+)\n", G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *template =
      g_regex_replace(lone, g_bytes_get_data(bytes, NULL), -1, 0, "\\1", 0, NULL);
  Page page = {name, g_string_new(NULL)};
  render(&page, template, &(Scope){values, NULL});
  return g_string_free(page.text, FALSE);
}
