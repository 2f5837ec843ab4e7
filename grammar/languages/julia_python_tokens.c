/* The tokens of Julia and Python. Code within a string has tokens too, so that passes can reach it:
 * the string is cut into pieces around each interpolation, and around the CUDA source that CuPy and
 * PyCUDA take. */
#include "grammar/languages/readers.h"

typedef struct {
  Tokens *tokens;
  const char *text;
  gboolean julia;
  gboolean starts_line;
  int brackets;  /* how many are open */
  guint strings; /* how many enclose the code being scanned */
} Scanner;

#define JULIA_OPERATORS                                                                            \
  ">>>= === !== >>> ... //= <<= >>= --> == != <= >= && || << >> // += -= *= /= \\= ^= %= |= &= "   \
  "-> => |> <| <: >: :: .."
#define PYTHON_OPERATORS                                                                           \
  "**= //= <<= >>= ... == != <= >= << >> // ** += -= *= /= ^= %= |= &= @= -> :="

static const char *scan_code(Scanner *self, const char *at, const char *stops);

static void add_token(Scanner *self, TokenKind kind, const char *start, const char *end) {
  if (start == end) return;
  Token token = {{start - self->text, end - self->text}, kind, .starts_line = self->starts_line};
  g_array_append_val(self->tokens->code, token);
  self->starts_line = FALSE;
}

/* The length of the character at `at` if it can be part of a name; else 0. */
static guint letter_length(const Scanner *self, const char *at) {
  if ((guchar)*at < 0x80)
    return g_ascii_isalnum(*at) || *at == '_' || (self->julia && *at == '!' && at[1] != '=');
  gunichar letter = g_utf8_get_char_validated(at, -1);
  if (!g_unichar_validate(letter)) return 1;
  gboolean is_operator =
      g_unichar_type(letter) == G_UNICODE_MATH_SYMBOL && !g_utf8_strchr("∂∇∑∏∫∞∅", -1, letter);
  return is_operator ? 0 : g_utf8_next_char(at) - at;
}

static const char *scan_word(const Scanner *self, const char *at) {
  for (guint length; (length = letter_length(self, at));) at += length;
  return at;
}

/* In Julia, `2x` is a product, and `1..2` a range. */
static const char *scan_number(const Scanner *self, const char *at) {
  gboolean based = at[0] == '0' && at[1] && strchr("xXoObB", at[1]);
  const char *digits = based ? "0123456789abcdefABCDEF_" : "0123456789_";
  at += based ? 2 : 0;
  at += strspn(at, digits);
  if (at[0] == '.' && at[1] != '.') at += 1 + strspn(at + 1, digits);
  if (*at && strchr(based ? "p" : "eEf", *at) &&
      g_ascii_isdigit(at[1 + (at[1] == '+' || at[1] == '-')]))
    at += 2 + strspn(at + 2, "0123456789");
  return at + (!self->julia && (*at == 'j' || *at == 'J'));
}

static const char *scan_symbol(const Scanner *self, const char *at) {
  if (self->julia && at[0] == '.' && at[1] &&
      (strchr("+-*/\\^%<>=!&|", at[1]) || ((guchar)at[1] >= 0x80 && !letter_length(self, at + 1))))
    at++;
  if ((guchar)*at >= 0x80) return g_utf8_next_char(at) + (*g_utf8_next_char(at) == '=');
  for (guint length = strnlen(at, 4); length > 1; length--)
    if (is_among_words(at, length, self->julia ? JULIA_OPERATORS : PYTHON_OPERATORS, FALSE))
      return at + length;
  return at + 1;
}

static const char *scan_comment(const Scanner *self, const char *at) {
  if (!self->julia || at[1] != '=') return at + strcspn(at, "\r\n");
  for (int depth = 0; *at; at++) {
    int step = g_str_has_prefix(at, "#=") - g_str_has_prefix(at, "=#");
    at += step != 0;
    if (step && !(depth += step)) return at + 1;
  }
  return at;
}

static void add_embedded(const Scanner *self, const char *start, const char *end) {
  g_autoptr(Source) source = source_new(".cu", start, end - start);
  g_autoptr(Tokens) inner = tokens_new(source);
  guint offset = start - self->text;
  for (guint i = 0; i < inner->code->len; i++) {
    Token token = *tokens_at(inner, i);
    token.range = (Range){token.range.start + offset, token.range.end + offset};
    token.embedded = TRUE;
    g_array_append_val(self->tokens->code, token);
  }
  for (guint i = 0; i < inner->comments->len; i++) {
    Range range = g_array_index(inner->comments, Range, i);
    g_array_append_vals(self->tokens->comments, &(Range){range.start + offset, range.end + offset},
                        1);
  }
  guint close = end - self->text;
  g_array_append_vals(self->tokens->code,
                      &(Token){{close, close + 3}, TOKEN_STRING, TRUE, .embedded = TRUE}, 1);
}

/* Whether a string holds CUDA source. One that starts a line is a docstring. */
static gboolean looks_like_cuda(const Scanner *self, const char *start, const char *end) {
  if (self->starts_line) return FALSE;
  return g_strstr_len(start, end - start, "__global__") ||
         g_strstr_len(start, end - start, "__device__") || g_strstr_len(start, end - start, ";\n");
}

/* If an interpolation starts at `at`, adds the piece of string before it and its code as tokens,
 * and returns the code's end; else NULL. */
static const char *scan_interpolation(Scanner *self, const char *piece, const char *at) {
  gboolean bare = self->julia && at[1] != '(';
  if (*at != (self->julia ? '$' : '{') || self->strings > 16 ||
      (bare && !letter_length(self, at + 1)))
    return NULL;
  const char *code = at + 1 + (self->julia && !bare);
  add_token(self, TOKEN_STRING, piece, code);
  if (bare) {
    add_token(self, TOKEN_WORD, code, scan_word(self, code));
    return scan_word(self, code);
  }
  self->strings++;
  const char *end = scan_code(self, code, self->julia ? ")" : "}:!=");
  self->strings--;
  self->starts_line = FALSE;
  return end;
}

/* Scans a string whose prefix is at `start`. In Python, a string that its line does not close ends
 * there. */
static const char *scan_string(Scanner *self, const char *start, const char *quote) {
  guint quotes = quote[1] == *quote && quote[2] == *quote ? 3 : 1;
  gboolean interpolates =
      self->julia ? start == quote : strcspn(start, "fF") < (gsize)(quote - start);
  const char *at = quote + quotes, *code_end;
  while (*at && strncmp(at, quote, quotes) != 0 && (self->julia || quotes == 3 || *at != '\n')) {
    if (at[1] && (*at == '\\' || (interpolates && !self->julia && g_str_has_prefix(at, "{{"))))
      at += 2;
    else if (interpolates && (code_end = scan_interpolation(self, start, at)))
      start = at = code_end;
    else
      at++;
  }
  if (*at == *quote && quotes == 3 && !self->julia && !interpolates &&
      looks_like_cuda(self, quote + 3, at)) {
    add_token(self, TOKEN_STRING, start, quote + 3);
    add_embedded(self, quote + 3, at);
    return at + 3;
  }
  if (*at == *quote) at += quotes;
  add_token(self, TOKEN_STRING, start, at);
  return at;
}

static gboolean is_quote(const Scanner *self, const char *at) {
  return *at == '"' || *at == (self->julia ? '`' : '\'');
}

/* The end of one of Julia's characters, or NULL where the `'` transposes what is before it. */
static const char *scan_character(const Scanner *self, const char *at) {
  if (*at != '\'' || !at[1] ||
      (at > self->text && (letter_length(self, at - 1) || strchr(")]}'.", at[-1])) &&
       at[-1] != '!'))
    return NULL;
  const char *close = at + 2 + (at[1] == '\\' && at[2]);
  close += strcspn(close, "'\n");
  return *close == '\'' ? close + 1 : NULL;
}

static const char *scan_token(Scanner *self, const char *at) {
  const char *end = *at == '!' ? at : scan_word(self, at);
  TokenKind kind = TOKEN_WORD;
  if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) {
    end = scan_number(self, at);
    kind = TOKEN_NUMBER;
  } else if (is_quote(self, end) && (self->julia || strspn(at, "rRbBfFuU") == (gsize)(end - at))) {
    return scan_string(self, at, end);
  } else if (end == at) {
    end = scan_character(self, at);
    kind = end ? TOKEN_STRING : TOKEN_SYMBOL;
    if (!end) end = scan_symbol(self, at);
    self->brackets += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) && self->brackets);
  }
  add_token(self, kind, at, end);
  return end;
}

/* Scans up to the first of `stops` that is outside brackets, and no part of an operator. */
static const char *scan_code(Scanner *self, const char *at, const char *stops) {
  for (int outside = self->brackets; *at;) {
    const char *start = at;
    if (self->brackets <= outside && strchr(stops, *at) && (!strchr("!=", *at) || at[1] != '='))
      break;
    if (!self->julia && at[0] == '\\' && (at[1] == '\n' || g_str_has_prefix(at + 1, "\r\n"))) {
      at = strchr(at, '\n') + 1;
    } else if (g_ascii_isspace(*at)) {
      self->starts_line |= *at++ == '\n' && (self->julia || !self->brackets) && !self->strings;
    } else if (*at == '#') {
      at = scan_comment(self, at);
      g_array_append_vals(self->tokens->comments, &(Range){start - self->text, at - self->text}, 1);
    } else {
      at = scan_token(self, at);
    }
  }
  return at;
}

void julia_scan(Tokens *tokens) {
  const char *text = tokens->source->text;
  scan_code(&(Scanner){tokens, text, .julia = TRUE, .starts_line = TRUE}, text, "");
}

void python_scan(Tokens *tokens) {
  const char *text = tokens->source->text;
  scan_code(&(Scanner){tokens, text, .starts_line = TRUE}, text, "");
}
