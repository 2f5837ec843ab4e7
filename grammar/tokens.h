/* The tokens of a source, before preprocessing, in the language that its name tells. Any bytes can
 * be scanned, and text in no known language has C's tokens. Sizes everywhere in cureduce are counts
 * of `code` tokens. */
#pragma once

#include "grammar/language.h"

typedef enum { TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
  Range range;
  guint8 kind;
  guint8 starts_line; /* no token precedes it on its line, continued lines being one */
  guint8 in_directive;
  guint8
      embedded; /* it is CUDA in a string of another language, or the quote that ends that string */
} Token;

struct Tokens {
  Source *source;
  const Language *language;
  GArray *code;     /* of Token */
  GArray *comments; /* of Range */
};

/* Scans a source, and keeps a reference to it. */
Tokens *tokens_new(Source *source);
void tokens_free(Tokens *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

/* Scans only the directives before the first line of code, by C's rules. The rest of the source
 * costs nothing. */
Tokens *tokens_new_leading_directives(Source *source);

/* A new array with the Tokens of each of the sources. */
GPtrArray *tokens_array_new(const GPtrArray *sources);

static inline const Token *tokens_at(const Tokens *self, guint index) {
  return &g_array_index(self->code, Token, index);
}

/* Whether there is a token `index`, and it is spelled `text`, in any case if it is Fortran. */
gboolean tokens_is(const Tokens *self, guint index, const char *text);

/* Whether there is a token `index`, and it is one of the space-separated `choices`. */
gboolean tokens_is_any(const Tokens *self, guint index, const char *choices);

/* A copy of a token's text. */
char *tokens_text(const Tokens *self, guint index);

/* Like tokens_text(), but in lower case if it is Fortran. */
char *tokens_name(const Tokens *self, guint index);

/* How many bytes precede a token on its line. */
guint tokens_column(const Tokens *self, guint index);

/* The first token that starts at or after `offset`; the number of tokens if none does. */
guint tokens_find(const Tokens *self, guint offset);

/* The bytes from token `first` to token `last`, both included. */
Range tokens_range(const Tokens *self, guint first, guint last);

/* The token that closes the (, [ or { at `open`; the number of tokens if none does. */
guint tokens_closer(const Tokens *self, guint open);

/* The last token of the line that token `index` is on. */
guint tokens_line_end(const Tokens *self, guint index);

/* Whether `length` bytes are one of the space-separated `words`. */
gboolean is_among_words(const char *text, gsize length, const char *words, gboolean caseless);

/* Whether two bytes would become part of one token, or open a comment, if they touched. */
gboolean tokens_would_join(char left, char right);
