/* Splits PTX into tokens, one at a time. Any bytes will do. */
#pragma once

#include <glib.h>

/* A piece of the PTX, borrowed. */
typedef struct {
  const char *start;
  gsize length;
} Text;

typedef enum {
  LEXEME_END,
  LEXEME_NAME,      /* with its suffixes: `ld.global.u32`, `%tid.x` */
  LEXEME_DIRECTIVE, /* `.reg` */
  LEXEME_NUMBER,
  LEXEME_STRING, /* without its quotes */
  LEXEME_MARK,   /* any other character */
} Lexeme;

typedef struct {
  Lexeme kind; /* of the token in hand */
  Text text;
  const char *rest;
} Lexer;

typedef struct {
  enum { LITERAL_INTEGER, LITERAL_FLOAT, LITERAL_DOUBLE } kind;
  guint64 bits;
} Literal;

/* Takes the first token of `text` in hand. */
void ptx_lexer_start(Lexer *self, const char *text);
void ptx_lexer_advance(Lexer *self);

/* Each of these takes what it names and returns TRUE, if that comes next. */
gboolean ptx_lexer_mark(Lexer *self, char mark);
gboolean ptx_lexer_word(Lexer *self, const char *word);
gboolean ptx_lexer_take(Lexer *self, Lexeme kind, Text *text);
gboolean ptx_lexer_literal(Lexer *self, Literal *literal);
gboolean ptx_lexer_integer(Lexer *self, guint64 *value);

/* Goes past the next `end`. */
void ptx_lexer_skip_past(Lexer *self, char end);

static inline gboolean ptx_lexer_at(const Lexer *self, char mark) {
  return self->kind == LEXEME_MARK && *self->text.start == mark;
}

static inline Text ptx_text(const char *string) { return (Text){string, strlen(string)}; }

static inline gboolean ptx_text_is(Text text, const char *word) {
  return strlen(word) == text.length && memcmp(text.start, word, text.length) == 0;
}

/* A table whose keys are Text. */
GHashTable *ptx_text_table_new(GDestroyNotify free_key, GDestroyNotify free_value);
