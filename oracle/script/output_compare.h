/* Comparison of what two programs printed. White space does not count. Whole numbers must be equal,
 * and others within a tolerance, however C, Fortran, Julia or Python spell them; NaN equals NaN. */
#pragma once

#include "oracle/compare.h"

typedef enum {
  OUTPUT_DIFFERENCE_NONE,
  OUTPUT_DIFFERENCE_NUMBER,
  OUTPUT_DIFFERENCE_TEXT
} OutputDifferenceKind;

typedef struct {
  OutputDifferenceKind kind; /* of the first difference */
  gsize at[2];               /* where that is in each text */
  double size;      /* the larger of the two numbers that are furthest apart: 0 if none differ, and
                       infinite if one of them is not finite */
  double tolerated; /* the largest relative difference that was within the tolerance */
} OutputDifference;

/* Compares two outputs. A number counts as at least `floor` in size where the relative tolerance is
 * applied. */
OutputDifference output_compare(GBytes *one, GBytes *other, Tolerance tolerance, double floor);

/* Returns the part of a line around offset `at`, as valid UTF-8. `number` receives the line
 * number. */
char *output_quote(GBytes *text, gsize at, guint *number);
