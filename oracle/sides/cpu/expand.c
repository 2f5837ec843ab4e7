#include "oracle/sides/cpu/expand.h"

#include "grammar/includes.h"
#include "oracle/sides/flags.h"

/* Whether a macro's body is empty or a number, and so has no code to rewrite. */
static gboolean is_plain_body(const char *body) {
  body += strspn(body, " \t");
  if (g_ascii_isdigit(*body))
    while (g_ascii_isalnum(*body) || *body == '.') body++;
  body += strspn(body, " \t\r");
  return !*body || *body == '\n' || g_str_has_prefix(body, "//");
}

static gboolean defines_code(const Source *source) {
  for (const char *at = source->text; (at = strchr(at, '#'));) {
    at += 1 + strspn(at + 1, " \t");
    if (!g_str_has_prefix(at, "define")) continue;
    at += strlen("define");
    at += strspn(at, " \t");
    while (g_ascii_isalnum(*at) || *at == '_') at++;
    if (!is_plain_body(at)) return TRUE;
  }
  return FALSE;
}

typedef struct {
  const Unit *unit;
  gboolean found;
} HeaderSearch;

static void note_foreign_header(CXFile file, CXSourceLocation *stack, unsigned depth,
                                CXClientData data) {
  HeaderSearch *self = data;
  Place place;
  if (depth == 0 || !unit_locate(self->unit, stack[0], &place)) return;
  CXSourceLocation start = clang_getLocationForOffset(unit_translation(self->unit), file, 0);
  self->found |= !unit_locate(self->unit, start, &place) && !clang_Location_isInSystemHeader(start);
}

gboolean expansion_is_needed(const Unit *unit, const char *const *flags) {
  const GPtrArray *sources = unit_sources(unit);
  gboolean includes = FALSE;
  for (guint i = 0; i < sources->len; i++) {
    if (defines_code(sources->pdata[i])) return TRUE;
    includes |= strstr(((const Source *)sources->pdata[i])->text, "include") != NULL;
  }
  for (; *flags; flags++) {
    /* libclang does not list a header from an -I folder if it has precompiled it. */
    if (includes && g_str_has_prefix(*flags, "-I")) return TRUE;
    if (g_str_has_prefix(*flags, FLAG_PRE_INCLUDE)) return TRUE;
    const char *value = strchr(*flags, '=');
    if (value && (g_str_has_prefix(*flags, "-D") || **flags != '-') && !is_plain_body(value + 1))
      return TRUE;
  }
  HeaderSearch search = {unit, FALSE};
  clang_getInclusions(unit_translation(unit), note_foreign_header, &search);
  return search.found;
}

/* A line marker is `# LINE "FILE" FLAGS`. Flag 1 enters a file, 2 returns to one, and 3 says that
 * it is a system header. */
Source *expansion_trim(const char *name, const char *output) {
  g_autoptr(GString) text = g_string_new(NULL);
  const char *include = NULL; /* the #include that names the next file to be entered */
  guint hidden_depth = 0;
  for (const char *line = output, *end; (end = strchr(line, '\n')); line = end + 1) {
    gboolean is_marker = g_str_has_prefix(line, "# ") && g_ascii_isdigit(line[2]);
    const char *flags = is_marker ? memrchr(line, '"', end - line) : NULL;
    if (flags) {
      flags++;
      gboolean enters = g_str_has_prefix(flags, " 1");
      if (enters && !hidden_depth && include && g_str_has_prefix(flags, " 1 3"))
        g_string_append_len(text, include, strcspn(include, "\n") + 1);
      if (enters && (hidden_depth || g_str_has_prefix(flags, " 1 3"))) hidden_depth++;
      if (hidden_depth && g_str_has_prefix(flags, " 2")) hidden_depth--;
      if (enters) include = NULL;
      if (!hidden_depth && line[2] != '0')
        g_string_append_printf(text, "#line%.*s\n", (int)(flags - line - 1), line + 1);
    } else if (!hidden_depth) {
      const char *first = line + strspn(line, " \t");
      if (g_str_has_prefix(first, "#include")) include = first;
      /* A pragma may name macros, which are gone; only the packing of structs matters here. */
      gboolean kept = *first != '#' || g_str_has_prefix(first, "#pragma pack");
      g_string_append_len(text, kept ? line : end, kept ? end + 1 - line : 1);
    }
  }
  return source_new(name, text->str, text->len);
}

/* The main source comes last, since its conditions may test the macros of its headers. */
char *expansion_macros(const GPtrArray *sources) {
  GString *text = g_string_new("\n");
  for (guint file = sources->len; file-- > 0;) {
    g_autoptr(Tokens) tokens = tokens_new(sources->pdata[file]);
    for (guint i = 0; i < tokens->code->len; i++) {
      if (!directive_is(tokens, i, "define undef if ifdef ifndef elif else endif")) continue;
      g_autofree char *line =
          source_slice(tokens->source, tokens_range(tokens, i, tokens_line_end(tokens, i)));
      g_string_append_printf(text, "%s\n", line);
    }
  }
  return g_string_free(text, FALSE);
}
