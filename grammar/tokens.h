/* The tokens of C-like text, before preprocessing. Any bytes can be scanned, so this also serves
 * for text in other languages. Sizes everywhere in cureduce are counts of `code` tokens. */
#pragma once

#include "grammar/source.h"

typedef enum { TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
  Range range;
  guint8 kind;
  guint8 starts_line; /* no token precedes it on its line, lines joined by a backslash being one */
  guint8 in_directive;
} Token;

typedef struct {
  Source *source;
  GArray *code;     /* of Token */
  GArray *comments; /* of Range */
} Tokens;

Tokens *tokens_new(Source *source);
void tokens_free(Tokens *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

static inline const Token *tokens_at(const Tokens *self, guint index) {
  return &g_array_index(self->code, Token, index);
}

/* Whether there is a token `index`, and it is spelled `text`. */
gboolean tokens_is(const Tokens *self, guint index, const char *text);

/* Whether there is a token `index`, and it is one of the space-separated `choices`. */
gboolean tokens_is_any(const Tokens *self, guint index, const char *choices);

char *tokens_text(const Tokens *self, guint index);

/* The first token that starts at or after `offset`; the number of tokens if none does. */
guint tokens_find(const Tokens *self, guint offset);

/* The bytes from token `first` to token `last`, both included. */
Range tokens_span(const Tokens *self, guint first, guint last);

/* The token that closes the (, [ or { at `open`; the number of tokens if none does. */
guint tokens_closer(const Tokens *self, guint open);

/* The last token of the line that token `index` is on. */
guint tokens_line_end(const Tokens *self, guint index);

/* Whether two bytes would become part of one token, or open a comment, if they touched. */
gboolean tokens_would_join(char left, char right);
