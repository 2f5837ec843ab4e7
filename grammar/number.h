/* Number: one number of any device type, converted between text and memory. It is held as a long
 * double, which has room for every 64-bit integer and every double. */
#pragma once

#include "grammar/type.h"

typedef long double Number;

/* Reads a C++ literal with an optional sign, or true, false, nan or inf. */
gboolean number_parse(const char *text, Number *number);

/* Whether the leaf can hold the number: floats may round, and an integer may be given by either its
 * signed or its unsigned value. */
gboolean number_fits(Number number, const Leaf *leaf);

/* These write and read a leaf's bytes. `value` is where the whole value starts; the leaf's offset
 * is added to it. */
void number_store(Number number, const Leaf *leaf, void *value);
Number number_load(const Leaf *leaf, const void *value);

/* Like ==, but a NaN equals every other NaN. */
gboolean number_equals(Number a, Number b);

/* The shortest text that number_parse() and number_store() turn into the same bits. Large integers
 * come in hexadecimal. */
char *number_format(Number number, const Type *type);

/* The distance from 1 to the next number of a floating-point type, or 0 for other types. */
double number_epsilon(const Type *type);
