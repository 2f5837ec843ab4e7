/* Comparison of the memory that two sides leave behind (see Outcome), number by number. Padding and
 * pointers are not compared. Integers must be equal. Floats must be within a tolerance, and NaN
 * equals NaN.
 *
 * A compiler may fuse and reorder floating-point operations, so a kernel has many correct results.
 * The emulator samples these "legal variants" (see PtxOptions.variant), and a difference within
 * their spread is only rounding. */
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

/* How many legal variants are sampled. */
enum { LEGAL_VARIANTS = 12 };

/* Widens the spread of each differing number by its value in one more legal variant. */
void differences_add_variant(Differences *self, const GPtrArray *memory);

/* Where the two values of a difference lie, relative to the spread of the legal variants. */
typedef enum {
  DIFFERENCE_ROUNDING, /* both values are within it */
  DIFFERENCE_DISPUTED, /* the expected value is not, so the references disagree */
  DIFFERENCE_REAL,     /* only the expected value is; or no variant was added */
} DifferenceKind;

typedef struct {
  DifferenceKind kind;
  guint64 count; /* of the differences of this kind */
  guint allocation;
  guint64 index; /* of the element */
  char *buffer;
  char *member; /* ".x", or "" */
  char *expected, *actual;
  char *expected_bits, *actual_bits; /* in hexadecimal */
} Difference;

/* Returns the first difference of the highest kind, or NULL if the sides agree. The caller frees
 * it. */
Difference *differences_worst(const Differences *self);

/* Describes one number of two memories as a single DIFFERENCE_REAL. `leaf` is its index among the
 * type_leaves() of its element. The caller frees it. */
Difference *difference_new(const Launch *launch, const GPtrArray *expected, const GPtrArray *actual,
                           guint allocation, guint64 index, guint leaf);
void difference_free(Difference *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)
