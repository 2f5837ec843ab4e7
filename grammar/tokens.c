#include "grammar/tokens.h"

static gboolean is_word_byte(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

/* The length of a backslash and the line end after it, or 0. */
static guint continuation_length(const char *at) {
  if (at[0] != '\\') return 0;
  if (at[1] == '\r' && at[2] == '\n') return 3;
  return at[1] == '\n' ? 2 : 0;
}

static const char *scan_comment(const char *at, const char *end) {
  if (at[1] == '*') {
    const char *close = memmem(at + 2, end - at - 2, "*/", 2);
    return close ? close + 2 : end;
  }
  while (at < end && *at != '\n' && !(at[0] == '\r' && at[1] == '\n'))
    at += MAX(continuation_length(at), 1);
  return at;
}

/* A quote that its line does not close is a token of its own. */
static const char *scan_quoted(const char *start, const char *end) {
  for (const char *at = start + 1; at < end && *at != '\n'; at++) {
    if (*at == *start) return at + 1;
    if (*at == '\\') at += MAX(continuation_length(at), 2) - 1;
  }
  return start + 1;
}

static const char *scan_raw_string(const char *quote, const char *end) {
  const char *open = memchr(quote, '(', MIN(end - quote, 18));
  if (!open) return quote;
  g_autofree char *close = g_strdup_printf(")%.*s\"", (int)(open - quote - 1), quote + 1);
  const char *found = memmem(open, end - open, close, strlen(close));
  return found ? found + strlen(close) : quote;
}

static const char *scan_number(const char *at) {
  for (at++;; at++) {
    gboolean exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
    gboolean separator = *at == '\'' && g_ascii_isxdigit(at[1]);
    if (!is_word_byte(*at) && *at != '.' && !exponent_sign && !separator) return at;
  }
}

static gboolean is_symbol_pair(char left, char right) {
  if (!left || !right) return FALSE;
  if (right == '=') return strchr("-+*/%&|^<>=!", left) != NULL;
  return (left == right && strchr(":+-<>&|#", left)) || (left == '-' && right == '>');
}

static const char *scan_symbol(const char *at) {
  static const char TRIPLES[][4] = {"<<<", ">>>", "<<=", ">>=", "...", "->*", "<=>"};
  for (guint i = 0; i < G_N_ELEMENTS(TRIPLES); i++)
    if (at[0] == TRIPLES[i][0] && at[1] == TRIPLES[i][1] && at[2] == TRIPLES[i][2]) return at + 3;
  return at + (is_symbol_pair(at[0], at[1]) ? 2 : 1);
}

static const char *scan_token(const char *at, const char *end, guint8 *kind) {
  if (g_ascii_isdigit(at[0]) || (at[0] == '.' && g_ascii_isdigit(at[1]))) {
    *kind = TOKEN_NUMBER;
    return scan_number(at);
  }
  if (is_word_byte(*at)) {
    const char *start = at;
    while (is_word_byte(*at)) at++;
    gboolean raw = *at == '"' && at[-1] == 'R' && at - start <= 3;
    *kind = raw ? TOKEN_STRING : TOKEN_WORD;
    return raw ? scan_raw_string(at, end) : at;
  }
  *kind = *at == '"' || *at == '\'' ? TOKEN_STRING : TOKEN_SYMBOL;
  return *kind == TOKEN_STRING ? scan_quoted(at, end) : scan_symbol(at);
}

static void scan_c(Tokens *self, gboolean stop_at_code) {
  const char *text = self->source->text, *end = text + self->source->length;
  Token token = {.starts_line = TRUE};
  for (const char *at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text; at < end;) {
    const char *start = at;
    if (g_ascii_isspace(*at) || continuation_length(at)) {
      token.starts_line |= *at == '\n';
      at += MAX(continuation_length(at), 1);
    } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
      at = scan_comment(at, end);
      g_array_append_vals(self->comments, &(Range){start - text, at - text}, 1);
    } else {
      if (token.starts_line) token.in_directive = *at == '#';
      if (stop_at_code && !token.in_directive) return;
      at = scan_token(at, end, &token.kind);
      token.range = (Range){start - text, at - text};
      g_array_append_val(self->code, token);
      token.starts_line = FALSE;
    }
  }
}

static Tokens *new_empty(Source *source, guint reserved) {
  Tokens *self = g_new(Tokens, 1);
  *self = (Tokens){source_ref(source), language_of_source(source),
                   g_array_sized_new(FALSE, FALSE, sizeof(Token), reserved),
                   g_array_new(FALSE, FALSE, sizeof(Range))};
  return self;
}

Tokens *tokens_new(Source *source) {
  Tokens *self = new_empty(source, source->length / 4);
  if (self->language->scan)
    self->language->scan(self);
  else
    scan_c(self, FALSE);
  return self;
}

Tokens *tokens_new_leading_directives(Source *source) {
  Tokens *self = new_empty(source, 0);
  scan_c(self, TRUE);
  return self;
}

GPtrArray *tokens_array_new(const GPtrArray *sources) {
  GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)tokens_free);
  for (guint i = 0; i < sources->len; i++) g_ptr_array_add(files, tokens_new(sources->pdata[i]));
  return files;
}

void tokens_free(Tokens *self) {
  source_unref(self->source);
  g_array_unref(self->code);
  g_array_unref(self->comments);
  g_free(self);
}

static gboolean are_equal(const char *one, const char *other, gsize length, gboolean caseless) {
  return (caseless ? g_ascii_strncasecmp(one, other, length) : memcmp(one, other, length)) == 0;
}

gboolean is_among_words(const char *text, gsize length, const char *words, gboolean caseless) {
  for (const char *at = words; *at;) {
    const char *end = strchrnul(at, ' ');
    if ((gsize)(end - at) == length && are_equal(text, at, length, caseless)) return TRUE;
    at = *end ? end + 1 : end;
  }
  return FALSE;
}

gboolean tokens_is(const Tokens *self, guint index, const char *text) {
  if (index >= self->code->len) return FALSE;
  Range range = tokens_at(self, index)->range;
  return range.end - range.start == strlen(text) &&
         are_equal(self->source->text + range.start, text, range.end - range.start,
                   self->language->is_fortran);
}

gboolean tokens_is_any(const Tokens *self, guint index, const char *choices) {
  if (index >= self->code->len) return FALSE;
  Range range = tokens_at(self, index)->range;
  return is_among_words(self->source->text + range.start, range.end - range.start, choices,
                        self->language->is_fortran);
}

char *tokens_text(const Tokens *self, guint index) {
  return source_slice(self->source, tokens_at(self, index)->range);
}

char *tokens_name(const Tokens *self, guint index) {
  g_autofree char *text = tokens_text(self, index);
  return self->language->is_fortran ? g_ascii_strdown(text, -1) : g_steal_pointer(&text);
}

guint tokens_column(const Tokens *self, guint index) {
  guint offset = tokens_at(self, index)->range.start, start = offset;
  while (start && self->source->text[start - 1] != '\n') start--;
  return offset - start;
}

guint tokens_find(const Tokens *self, guint offset) {
  guint low = 0, high = self->code->len;
  while (low < high) {
    guint middle = (low + high) / 2;
    if (tokens_at(self, middle)->range.start < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

Range tokens_range(const Tokens *self, guint first, guint last) {
  return (Range){tokens_at(self, first)->range.start, tokens_at(self, last)->range.end};
}

guint tokens_closer(const Tokens *self, guint open) {
  guint index = open;
  for (int depth = 0; index < self->code->len; index++) {
    const Token *token = tokens_at(self, index);
    char c = token->kind == TOKEN_SYMBOL ? self->source->text[token->range.start] : ' ';
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (depth <= 0) break;
  }
  return index;
}

guint tokens_line_end(const Tokens *self, guint index) {
  while (index + 1 < self->code->len && !tokens_at(self, index + 1)->starts_line) index++;
  return index;
}

gboolean tokens_would_join(char left, char right) {
  return (is_word_byte(left) && is_word_byte(right)) || is_symbol_pair(left, right) ||
         (left == '/' && (right == '/' || right == '*'));
}
