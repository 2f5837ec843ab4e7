#include "oracle/script/output_compare.h"

#include <math.h>

#define DEFAULT_RELATIVE 1e-5
enum { LONGEST_NUMBER = 400, QUOTED_BEFORE = 60, QUOTED_AFTER = 100 };

typedef struct {
  const char *start, *at, *end;
  gboolean in_word; /* a number cannot begin here */
} Reader;

static Reader reader_for(GBytes *text) {
  gsize size;
  const char *start = g_bytes_get_data(text, &size);
  if (!size) start = "";
  return (Reader){start, start, start + size, FALSE};
}

static char peek(const Reader *self, gsize offset) {
  return (char)(offset < (gsize)(self->end - self->at) ? self->at[offset] : '\0');
}

static gsize count_digits(const Reader *self, gsize from) {
  gsize count = 0;
  while (count < LONGEST_NUMBER && g_ascii_isdigit(peek(self, from + count))) count++;
  return count;
}

static gboolean is_sign(char character) { return character == '+' || character == '-'; }

typedef struct {
  gsize length; /* 0 if there is none */
  gboolean whole;
  double value;
} PrintedNumber;

static PrintedNumber read_special(const Reader *self, gsize sign) {
  static const char *const NAMES[] = {"infinity", "inf", "nan"};
  for (guint i = 0; i < G_N_ELEMENTS(NAMES); i++) {
    gsize length = sign + strlen(NAMES[i]);
    if (!peek(self, length - 1) || g_ascii_strncasecmp(self->at + sign, NAMES[i], length - sign) ||
        g_ascii_isalpha(peek(self, length)))
      continue;
    return (PrintedNumber){length, FALSE,
                           *NAMES[i] == 'n'   ? NAN
                           : *self->at == '-' ? -INFINITY
                                              : INFINITY};
  }
  return (PrintedNumber){0};
}

/* Fortran leaves out the letter of an exponent that has three digits. With neither a point nor a
 * sign, as in 12e45, it is more likely a checksum in hexadecimal. */
static PrintedNumber read_number(const Reader *self) {
  gsize sign = is_sign(peek(self, 0)), digits = count_digits(self, sign);
  gboolean point = peek(self, sign + digits) == '.';
  if (point) digits += count_digits(self, sign + digits + 1);
  if (self->in_word && !sign) return (PrintedNumber){0};
  if (!digits) return read_special(self, sign);

  gsize mantissa = sign + digits + point;
  gsize letter = peek(self, mantissa) && strchr("eEdDqQf", peek(self, mantissa));
  gsize signs = is_sign(peek(self, mantissa + letter));
  gsize power = count_digits(self, mantissa + letter + signs);
  gsize end = mantissa + letter + signs + power;
  gboolean scaled =
      letter ? power && (point || signs) : point && signs && power == 3 && peek(self, end) != '.';
  char text[3 * LONGEST_NUMBER + 8];
  g_snprintf(text, sizeof text, "%.*se%.*s", (int)mantissa, self->at,
             scaled ? (int)(signs + power) : 0, scaled ? self->at + mantissa + letter : "");
  return (PrintedNumber){scaled ? end : mantissa, !point && !scaled, g_ascii_strtod(text, NULL)};
}

static void advance(Reader *self, gsize length) {
  self->in_word = g_ascii_isalnum(self->at[length - 1]) || self->at[length - 1] == '_';
  self->at += length;
}

static void skip_space(Reader *self) {
  while (g_ascii_isspace(peek(self, 0))) advance(self, 1);
}

/* Doubles cannot tell long whole numbers apart, so their digits decide. */
static gboolean are_equal(const Reader *readers, const PrintedNumber *numbers) {
  if (numbers[0].value != numbers[1].value)
    return isnan(numbers[0].value) && isnan(numbers[1].value);
  gsize length = MIN(numbers[0].length, numbers[1].length);
  return !numbers[0].whole || !numbers[1].whole || !numbers[0].value ||
         !memcmp(readers[0].at + numbers[0].length - length,
                 readers[1].at + numbers[1].length - length, length);
}

static void record_first(OutputDifference *self, OutputDifferenceKind kind, const Reader *readers) {
  if (self->kind) return;
  self->kind = kind;
  for (guint i = 0; i < 2; i++) self->at[i] = readers[i].at - readers[i].start;
}

OutputDifference output_compare(GBytes *one, GBytes *other, Tolerance tolerance, double floor) {
  double relative = tolerance.relative < 0 ? DEFAULT_RELATIVE : tolerance.relative, widest = 0;
  Reader readers[] = {reader_for(one), reader_for(other)};
  OutputDifference self = {0};
  if (g_bytes_equal(one, other)) return self;
  for (;;) {
    for (guint i = 0; i < 2; i++) skip_space(&readers[i]);
    gboolean ended[] = {readers[0].at == readers[0].end, readers[1].at == readers[1].end};
    if (ended[0] && ended[1]) return self;
    PrintedNumber numbers[] = {read_number(&readers[0]), read_number(&readers[1])};
    gboolean numeric = numbers[0].length && numbers[1].length;
    if (!numeric && (ended[0] || ended[1] || *readers[0].at != *readers[1].at)) {
      record_first(&self, OUTPUT_DIFFERENCE_TEXT, readers);
      return self;
    }
    if (numeric && !are_equal(readers, numbers)) {
      double gap = fabs(numbers[0].value - numbers[1].value);
      double size = fmax(fabs(numbers[0].value), fabs(numbers[1].value));
      if ((!numbers[0].whole || !numbers[1].whole) && isfinite(gap) &&
          gap <= tolerance.absolute + relative * fmax(size, floor)) {
        self.tolerated = fmax(self.tolerated, gap / size);
      } else {
        record_first(&self, OUTPUT_DIFFERENCE_NUMBER, readers);
        if (!isfinite(gap)) gap = size = INFINITY;
        if (gap > widest) self.size = size;
        widest = fmax(widest, gap);
      }
    }
    for (guint i = 0; i < 2; i++) advance(&readers[i], numeric ? numbers[i].length : 1);
  }
}

char *output_quote(GBytes *text, gsize at, guint *number) {
  Reader reader = reader_for(text);
  *number = 1;
  for (gsize i = 0; i < at; i++) *number += reader.start[i] == '\n';
  if (reader.start + at == reader.end) return g_strdup("(nothing more)");
  gsize start = at, end = at;
  while (start && at - start < QUOTED_BEFORE && reader.start[start - 1] != '\n') start--;
  /* Start at a whole word: the report could not recognize the tail of a private path to hide it. */
  if (at - start == QUOTED_BEFORE)
    while (start < at && !g_ascii_isspace(reader.start[start - 1])) start++;
  while (end - at < QUOTED_AFTER && peek(&reader, end) && peek(&reader, end) != '\n') end++;
  return g_strstrip(g_utf8_make_valid(reader.start + start, end - start));
}
