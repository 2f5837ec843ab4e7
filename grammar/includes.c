#include "grammar/includes.h"

gboolean directive_is(const Tokens *tokens, guint index, const char *names) {
  if (index + 1 >= tokens->code->len) return FALSE;
  const Token *token = tokens_at(tokens, index);
  return token->starts_line && token->in_directive && !token[1].starts_line &&
         tokens_is_any(tokens, index + 1, names);
}

/* Reads the header's name, which starts at token `index` if the line goes on that far. */
static void read_name(const Tokens *tokens, guint index, Include *include) {
  if (index >= include->end) return;
  const char *text = tokens->source->text;
  guint open = tokens_at(tokens, index)->range.start;
  if (text[open] != '"' && text[open] != '<') return;
  gboolean quoted = text[open] == '"';
  const char *close = memchr(text + open + 1, quoted ? '"' : '>', include->range.end - open - 1);
  if (!close || close == text + open + 1) return;
  include->form = quoted ? INCLUDE_QUOTED : INCLUDE_ANGLED;
  include->name = (Range){open + 1, close - text};
}

gboolean include_at(const Tokens *tokens, guint index, Include *include) {
  if (!directive_is(tokens, index, "include")) return FALSE;
  guint last = tokens_line_end(tokens, index);
  *include = (Include){INCLUDE_OTHER, index, last + 1, tokens_range(tokens, index, last), {0, 0}};
  read_name(tokens, index + 2, include);
  return TRUE;
}

gboolean include_next(const Tokens *tokens, Include *include) {
  for (guint i = include->end; i < tokens->code->len; i++)
    if (include_at(tokens, i, include)) return TRUE;
  return FALSE;
}

char *include_name(const Tokens *tokens, const Include *include) {
  return include->form == INCLUDE_OTHER ? NULL : source_slice(tokens->source, include->name);
}
