#include "grammar/number.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

G_STATIC_ASSERT(LDBL_MANT_DIG >= 64);

gboolean number_parse(const char *text, Number *number) {
  g_auto(GStrv) pieces = g_strsplit_set(text, "' ", -1);
  g_autofree char *joined = g_strjoinv("", pieces);
  const char *digits = joined + (*joined == '-' || *joined == '+');
  char *end = NULL;
  gboolean hexadecimal = g_ascii_strncasecmp(digits, "0x", 2) == 0;
  if (g_str_equal(digits, "true") || g_str_equal(digits, "false")) {
    *number = *digits == 't';
    end = strchr(digits, '\0');
  } else if (g_ascii_isdigit(*digits) && !strpbrk(digits, hexadecimal ? ".pP" : ".eE")) {
    gboolean binary = g_ascii_strncasecmp(digits, "0b", 2) == 0;
    errno = 0;
    *number = g_ascii_strtoull(digits + (binary ? 2 : 0), &end, binary ? 2 : 0);
    if (errno) return FALSE;
    end += strspn(end, "uUlL");
  } else {
    *number = g_ascii_strtod(digits, &end);
    if (end == digits) return FALSE;
    if (*end == 'f' || *end == 'F') {
      *number = (float)*number;
      end++;
    }
  }
  if (*joined == '-') *number = -*number;
  return *end == '\0';
}

static guint width_of(const Leaf *leaf) {
  return leaf->bit_width ? leaf->bit_width : 8 * leaf->type->size;
}

/* The stored bits of a significand, or 0 for an integer. */
static int fraction_bits(const Type *type) {
  if (type->kind == TYPE_BFLOAT) return 7;
  if (type->kind != TYPE_FLOAT) return 0;
  return type->size == 2 ? 10 : type->size == 4 ? 23 : 52;
}

double number_epsilon(const Type *type) {
  return fraction_bits(type) ? ldexp(1, -fraction_bits(type)) : 0;
}

gboolean number_fits(Number number, const Leaf *leaf) {
  if (fraction_bits(leaf->type)) return TRUE;
  if (leaf->type->kind == TYPE_BOOL) return number == 0 || number == 1;
  Number limit = ldexpl(1, width_of(leaf));
  return number == floorl(number) && number >= -limit / 2 && number < limit;
}

/* The two 16-bit formats have no C type. */
static guint64 encode_short_float(Number number, int fraction) {
  int bias = (1 << (14 - fraction)) - 1;
  guint64 sign = signbit(number) ? 0x8000 : 0, infinity = (guint64)(2 * bias + 1) << fraction;
  if (isnan(number)) return 0x7fff;
  if (isinf(number)) return sign | infinity;
  int exponent = number == 0 ? 1 - bias : MAX(ilogbl(number), 1 - bias);
  guint64 significand = (guint64)nearbyintl(ldexpl(fabsl(number), fraction - exponent));
  return sign | MIN(((guint64)(exponent + bias - 1) << fraction) + significand, infinity);
}

static Number decode_short_float(guint64 bits, int fraction) {
  int bias = (1 << (14 - fraction)) - 1, exponent = (int)(bits & 0x7fff) >> fraction;
  guint64 significand = bits & ((1U << fraction) - 1);
  Number size = significand ? NAN : INFINITY;
  if (exponent <= 2 * bias)
    size =
        ldexpl(significand + (exponent ? 1U << fraction : 0), MAX(exponent, 1) - bias - fraction);
  return bits & 0x8000 ? -size : size;
}

typedef union {
  unsigned __int128 bits;
  float single;
  double twice;
} Bits;

static Bits encode(Number number, const Type *type) {
  Bits result = {0};
  int fraction = fraction_bits(type);
  if (!fraction)
    result.bits = number < 0 ? -(unsigned __int128)-number : (unsigned __int128)number;
  else if (type->size == 2)
    result.bits = encode_short_float(number, fraction);
  else if (type->size == 4)
    result.single = (float)number;
  else
    result.twice = (double)number;
  return result;
}

void number_store(Number number, const Leaf *leaf, void *value) {
  Bits bits = encode(number, leaf->type);
  guint8 *bytes = value;
  if (!leaf->bit_width) memcpy(bytes + leaf->bit_offset / 8, &bits, leaf->type->size);
  for (gsize i = 0, at = leaf->bit_offset; i < leaf->bit_width; i++, at++)
    bytes[at / 8] = (bytes[at / 8] & ~(1U << at % 8)) | (guint)(bits.bits >> i & 1) << at % 8;
}

Number number_load(const Leaf *leaf, const void *value) {
  Bits bits = {0};
  const guint8 *bytes = value;
  if (!leaf->bit_width) memcpy(&bits, bytes + leaf->bit_offset / 8, leaf->type->size);
  for (gsize i = 0, at = leaf->bit_offset; i < leaf->bit_width; i++, at++)
    bits.bits |= (unsigned __int128)(bytes[at / 8] >> at % 8 & 1) << i;

  int fraction = fraction_bits(leaf->type), spare = 128 - width_of(leaf);
  if (leaf->type->kind == TYPE_SIGNED) return (__int128)(bits.bits << spare) >> spare;
  if (!fraction) return bits.bits;
  if (leaf->type->size == 2) return decode_short_float(bits.bits, fraction);
  return leaf->type->size == 4 ? bits.single : bits.twice;
}

gboolean number_equals(Number a, Number b) { return a == b || (isnan(a) && isnan(b)); }

char *number_format(Number number, const Type *type) {
  if (!fraction_bits(type)) {
    if (fabsl(number) < 0x10000 || fabsl(number) >= 0x1p64L)
      return g_strdup_printf("%.0Lf", number);
    return g_strdup_printf("%s0x%" G_GINT64_MODIFIER "x", number < 0 ? "-" : "",
                           (guint64)fabsl(number));
  }
  if (isnan(number)) return g_strdup("nan");
  char text[G_ASCII_DTOSTR_BUF_SIZE], format[16];
  for (int digits = 6; digits <= DBL_DECIMAL_DIG; digits++) {
    g_snprintf(format, sizeof format, "%%.%dg", digits);
    g_ascii_formatd(text, sizeof text, format, (double)number);
    if (encode(g_ascii_strtod(text, NULL), type).bits == encode(number, type).bits) break;
  }
  return g_strdup(text);
}
