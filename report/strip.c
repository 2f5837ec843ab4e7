#include "report/strip.h"

#include "grammar/language.h"
#include "grammar/tokens.h"

/* Languages that we do not parse, by their extensions. Directives that look like comments stay. */
static const struct {
  const char *extensions, *string, *comment;
} LANGUAGES[] = {
    {"f90|f95|f03|f08|cuf", "\"[^\"\\n]*\"|'[^'\\n]*'", "!(?!\\$|@cuf|(?i:dir)\\$).*"},
    {"f|for", "\"[^\"\\n]*\"|'[^'\\n]*'", "(?:!|^[cC*])(?!\\$|@cuf|(?i:dir)\\$).*"},
    {"jl", "\"(?:\\\\.|[^\"\\\\])*+\"|'\\\\?.'", "#=(?s:.*?)=#|#.*"},
    {"py", "\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'", "#(?!!).*"},
};

/* Matches a string, as its first group, or a comment. NULL for an unknown language. */
static GRegex *comment_pattern(const Source *source) {
  for (guint i = 0; i < G_N_ELEMENTS(LANGUAGES); i++) {
    g_autofree char *name = g_strdup_printf("\\.(%s)$", LANGUAGES[i].extensions);
    g_autofree char *pattern =
        g_strdup_printf("(%s)|[ \\t]*(?:%s)", LANGUAGES[i].string, LANGUAGES[i].comment);
    if (g_regex_match_simple(name, source->name, G_REGEX_RAW | G_REGEX_CASELESS, 0))
      return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  }
  return NULL;
}

gboolean strip_knows_comments(const Case *subject) {
  for (guint i = 0; i < subject->sources->len; i++) {
    g_autoptr(GRegex) pattern = comment_pattern(case_text(subject, i));
    if (!pattern) return language_of(subject->sources) != LANGUAGE_TEXT;
  }
  return TRUE;
}

static gboolean keep_string(const GMatchInfo *match, GString *result, gpointer privacy) {
  g_autofree char *string = g_match_info_fetch(match, 1);
  g_autofree char *scrubbed = privacy_scrub(privacy, string ? string : "");
  g_string_append(result, scrubbed);
  return FALSE;
}

/* Blank lines go too. */
static Source *strip_code(Source *source, const Privacy *privacy) {
  g_autoptr(Tokens) tokens = tokens_new(source);
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0, copied = 0, comment = 0; i < tokens->code->len; i++) {
    const Token *token = tokens_at(tokens, i);
    Range gap = {copied, token->range.start};
    gboolean commented = FALSE;
    for (; comment < tokens->comments->len &&
           g_array_index(tokens->comments, Range, comment).start < gap.end;
         comment++)
      commented = TRUE;
    if (token->starts_line) {
      guint start = gap.end;
      while (start > gap.start && strchr(" \t", source->text[start - 1])) start--;
      g_string_append_printf(text, "%s%.*s", i ? "\n" : "", (int)(gap.end - start),
                             source->text + start);
    } else {
      g_string_append_len(text, commented ? " " : source->text + gap.start,
                          commented ? 1 : gap.end - gap.start);
    }
    g_autofree char *spelling = tokens_text(tokens, i);
    g_autofree char *scrubbed =
        token->kind == TOKEN_STRING ? privacy_scrub(privacy, spelling) : NULL;
    g_string_append(text, scrubbed ? scrubbed : spelling);
    copied = token->range.end;
  }
  if (text->len) g_string_append_c(text, '\n');
  return source_new(source->name, text->str, text->len);
}

static Source *strip_source(Source *source, const Privacy *privacy, gboolean is_code) {
  g_autoptr(GRegex) pattern = comment_pattern(source);
  if (!pattern) return is_code ? strip_code(source, privacy) : source_ref(source);
  g_autofree char *text =
      g_regex_replace_eval(pattern, source->text, -1, 0, 0, keep_string, (gpointer)privacy, NULL);
  return source_new(source->name, text ? text : "", -1);
}

Case *strip_case(const Case *subject, const Privacy *privacy, gboolean gently) {
  g_autoptr(GPtrArray) sources = source_array_new();
  gboolean is_code = language_of(subject->sources) != LANGUAGE_TEXT;
  for (guint i = 0; i < subject->sources->len; i++) {
    Source *source = case_text(subject, i);
    g_autoptr(Source) bare = gently ? source_ref(source) : strip_source(source, privacy, is_code);
    g_autofree char *text = privacy_scrub_code(privacy, bare->text);
    g_ptr_array_add(sources, source_new(source->name, text, -1));
  }
  return case_new(sources, subject->launch, subject->data);
}
