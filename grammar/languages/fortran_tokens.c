/* Fortran's tokens, in free and fixed form. What continues a line is white space. `1.0_wp` is two
 * tokens, since its kind is a name. Directives such as `!$cuf` are code, although they look like
 * comments. */
#include "grammar/languages/readers.h"

enum { MARK_COLUMN = FIXED_MARGIN - 1, CARD_COLUMNS = 80 };

typedef struct {
  Tokens *tokens;
  const char *text;
  gboolean fixed;
  gboolean preprocessed; /* the line is for cpp, where `!` negates */
  Token token;           /* the flags of the next token */
} Scanner;

static const char *line_end(const char *at) { return at + strcspn(at, "\r\n"); }

static const char *next_line(const char *at) {
  at = strchrnul(at, '\n');
  return at + (*at == '\n');
}

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

static void add_comment(const Scanner *self, const char *start, const char *end) {
  g_array_append_vals(self->tokens->comments, &(Range){start - self->text, end - self->text}, 1);
}

static void add_token(Scanner *self, TokenKind kind, const char *start, const char *end) {
  self->token.kind = kind;
  self->token.range = (Range){start - self->text, end - self->text};
  g_array_append_val(self->tokens->code, self->token);
  self->token.starts_line = FALSE;
}

/* Where the code of a fixed-form line starts, if the line continues the one before; else NULL. */
static const char *fixed_continuation(const char *line) {
  if (*line == '\t') return line[1] >= '1' && line[1] <= '9' ? line + 2 : NULL;
  return strspn(line, " ") == MARK_COLUMN && !strchr("0\t\r\n", line[MARK_COLUMN])
             ? line + MARK_COLUMN + 1
             : NULL;
}

/* The length of `.and.` and its like, or 0. */
static guint dotted_length(const char *at) {
  guint length = 1;
  while (*at == '.' && g_ascii_isalpha(at[length])) length++;
  return length > 1 && at[length] == '.' ? length + 1 : 0;
}

static const char *scan_number(const char *at) {
  while (g_ascii_isdigit(*at)) at++;
  if (*at == '.' && !dotted_length(at))
    for (at++; g_ascii_isdigit(*at);) at++;
  if (*at && strchr("eEdDqQ", *at) && g_ascii_isdigit(at[1 + (at[1] == '+' || at[1] == '-')]))
    for (at += 2; g_ascii_isdigit(*at);) at++;
  if (*at == '_')
    for (at++; g_ascii_isdigit(*at);) at++;
  return at;
}

/* A string may go on in a continuation line. A quote that is not closed is a token of its own. */
static const char *scan_string(const Scanner *self, const char *start) {
  char last = *start;
  for (const char *at = start + 1; *at; at++) {
    if (*at == *start && *++at != *start) return at;
    if (*at == '\n' && !(self->fixed ? fixed_continuation(at + 1) != NULL : last == '&')) break;
    if (!g_ascii_isspace(*at)) last = *at;
  }
  return start + 1;
}

static const char *scan_token(const Scanner *self, const char *at, TokenKind *kind) {
  guint dotted = dotted_length(at);
  *kind = TOKEN_NUMBER;
  if (g_ascii_isdigit(*at) || (*at == '.' && g_ascii_isdigit(at[1]))) return scan_number(at);
  if (dotted && is_among_words(at, dotted, ".true. .false.", TRUE))
    return at + dotted + (at[dotted] == '_');
  *kind = TOKEN_WORD;
  if (g_ascii_isalpha(*at) || *at == '_') {
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '$') at++;
    return at;
  }
  *kind = TOKEN_STRING;
  if (*at == '"' || *at == '\'') return scan_string(self, at);
  *kind = TOKEN_SYMBOL;
  if (dotted) return at + dotted;
  if (g_str_has_prefix(at, "<<<") || g_str_has_prefix(at, ">>>")) return at + 3;
  return at + 1 + (at[1] && is_among_words(at, 2, "** // == /= <= >= => :: ##", FALSE));
}

/* Scans code from `at` to `stop`. Returns where it ended, which a string may put in a later
 * line. */
static const char *scan_code(Scanner *self, const char *at, const char *stop, gboolean *continued) {
  while ((at = skip_blanks(at)) < stop) {
    const char *after = skip_blanks(at + 1);
    if (*at == '!' && !self->preprocessed) {
      add_comment(self, at, line_end(at));
      return line_end(at);
    }
    if ((*at == '&' && strchr("!\r\n", *after)) || (*at == '\\' && strchr("\r\n", *after))) {
      *continued = TRUE;
      at = after;
      continue;
    }
    TokenKind kind;
    const char *start = at;
    at = scan_token(self, at, &kind);
    add_token(self, kind, start, at);
    if (at > stop) stop = line_end(at);
  }
  return stop;
}

/* The length of what makes a comment a directive, counting the comment's own mark; or 0. */
static guint sentinel_length(const char *at) {
  static const char *const SENTINELS[] = {"$cuf", "$omp", "$acc", "$pgi", "@cuf",
                                          "@acc", "dir$", "dec$", "gcc$", "$ "};
  for (guint i = 0; i < G_N_ELEMENTS(SENTINELS); i++)
    if (g_ascii_strncasecmp(at + 1, SENTINELS[i], strlen(SENTINELS[i])) == 0)
      return 1 + strcspn(SENTINELS[i], " ");
  return 0;
}

/* Where the code of a line ends. Compilers can be told to read beyond column 72, so that part is
 * left out only if it looks like a punched card's sequence number. */
static const char *code_end(const Scanner *self, const char *line) {
  const char *end = line_end(line);
  if (!self->fixed || end - line != CARD_COLUMNS || !g_ascii_isdigit(end[-1])) return end;
  for (const char *at = line + FIXED_WIDTH; at < end; at++)
    if (!g_ascii_isalnum(*at) && *at != ' ') return end;
  return line + FIXED_WIDTH;
}

/* `continued` says whether the line before ended with an ampersand, and then whether this does. */
static const char *scan_line(Scanner *self, const char *line, gboolean *continued) {
  const char *at = skip_blanks(line), *stop = code_end(self, line);
  const char *marked = self->fixed ? fixed_continuation(line) : NULL;
  if (at == line_end(at)) return at;
  gboolean is_comment = !marked && (*at == '!' || (self->fixed && strchr("cCdD*", *line)));
  guint sentinel = is_comment ? sentinel_length(at) : 0;
  if (is_comment && !sentinel) {
    add_comment(self, at, line_end(at));
    return at;
  }
  if (sentinel && self->fixed && at == line && sentinel == MARK_COLUMN &&
      !strchr(" 0\t\r\n", at[MARK_COLUMN]))
    marked = line + MARK_COLUMN + 1;
  gboolean directive = !marked && (sentinel || *at == '#');
  if (marked) {
    at = marked;
  } else if (*continued && (!directive || self->token.in_directive)) {
    at = skip_blanks(at + sentinel);
    at += *at == '&';
  } else {
    self->token = (Token){.starts_line = TRUE, .in_directive = directive};
    self->preprocessed = *at == '#';
    if (sentinel) add_token(self, TOKEN_SYMBOL, at, at + sentinel);
    at += sentinel + (self->fixed && at == line + MARK_COLUMN && *at == '0');
  }
  *continued = FALSE;
  at = scan_code(self, at, stop, continued);
  if (at < line_end(at)) add_comment(self, at, line_end(at));
  return at;
}

gboolean fortran_is_free(const char *text) {
  for (const char *line = text; *line; line = next_line(line)) {
    const char *code = line + strspn(line, " 0123456789"), *end = line_end(line);
    if (strchr("cCdD*#", *line) || *code == '!') continue;
    if (code - line < MARK_COLUMN && g_ascii_isalpha(*code)) return TRUE;
    while (end > code && g_ascii_isspace(end[-1])) end--;
    if (end - line > MARK_COLUMN + 1 && end[-1] == '&' && !memchr(line, '!', end - line) &&
        !fixed_continuation(next_line(line)))
      return TRUE;
  }
  return FALSE;
}

void fortran_scan(Tokens *tokens) {
  const char *text = tokens->source->text;
  Scanner self = {tokens, text, tokens->language->layout == LAYOUT_COLUMNS,
                  .token.starts_line = TRUE};
  gboolean continued = FALSE;
  for (const char *line = text; *line;) line = next_line(scan_line(&self, line, &continued));
}
