/* Compares the memory that two sides leave behind (see Outcome), number by number. Padding and
 * pointers are not compared. Integers must be equal; floats within a tolerance, and NaN equals NaN.
 */
#pragma once

#include "oracle/launch/launch.h"

typedef struct {
  double relative; /* negative for the default of each type */
  double absolute;
} Tolerance;

/* The numbers in which two sides differ. */
typedef struct Differences Differences;

/* Borrows the launch and both memories. */
Differences *differences_new(const Launch *launch, const GPtrArray *expected,
                             const GPtrArray *actual, Tolerance tolerance);
void differences_free(Differences *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Differences, differences_free)

/* How many legal evaluations stand for all of them. */
enum { LEGAL_VARIANTS = 12 };

/* Takes note of what one more legal evaluation of the program gives. */
void differences_add_variant(Differences *self, const GPtrArray *memory);

/* How a difference stands to the spread of the legal evaluations. */
typedef enum {
  DIFFERENCE_ROUNDING, /* both values are within it */
  DIFFERENCE_DISPUTED, /* the expected value is not, so the references disagree */
  DIFFERENCE_REAL,     /* only the expected value is; or there was no evaluation */
} DifferenceKind;

typedef struct {
  DifferenceKind kind;
  guint64 count; /* of all that are of this kind */
  guint allocation;
  guint64 index; /* of the element */
  char *buffer;
  char *member; /* ".x", or "" */
  char *expected, *actual;
  char *expected_bits, *actual_bits; /* in hexadecimal */
} Difference;

/* The first difference of the highest kind that there is; NULL if the sides agree. */
Difference *differences_worst(const Differences *self);
void difference_free(Difference *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)
