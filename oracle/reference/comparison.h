/* Comparison of a kernel's results with the user's own reference, element by element.
 *
 * The reference is another program, which may sum in another order or in another precision. So by
 * default floats have far more room than between two builds of one kernel (oracle/compare.h).
 * docs/reference.md has the rule. */
#pragma once

#include "grammar/number.h"
#include "oracle/compare.h"
#include "oracle/discrepancy.h"
#include "oracle/launch/bind.h"
#include "oracle/sides/outcome.h"

typedef enum { ELEMENT_SKIPPED, ELEMENT_RIGHT, ELEMENT_WRONG } ElementState;

/* The comparison of one allocation. */
typedef struct {
  guint64 count, compared, wrong; /* elements */
  guint8 *states;                 /* an ElementState for each */
  GArray *leaves;                 /* of the element's type */
  guint64 *wrong_by_leaf;
  double *scales;    /* by leaf: the median size of the expected numbers that are not zero */
  double *responses; /* by leaf: the most that a probe changed any number */
  double epsilon;    /* see ExpectedValues */
} BufferComparison;

typedef struct {
  const Launch *launch;
  const Outcome *actual;
  GPtrArray *expected;       /* as Outcome.memory */
  BufferComparison *buffers; /* by allocation */
  guint64 compared, wrong;   /* elements, in all buffers */
  /* The largest difference that passed as rounding, relative to the size of the values. */
  double largest_rounding;

  Tolerance tolerance;
  double operations;  /* about how many the kernel spends on each compared element */
  double input_scale; /* the largest median size of the floats in a buffer, once there is a probe */
  GPtrArray *probes;  /* memories; see comparison_add_probe() */
} ReferenceComparison;

/* One number in the launch's memory. */
typedef struct {
  guint allocation, leaf;
  guint64 index;
} NumberPlace;

/* The user's side of a comparison. Either may be NULL. */
typedef struct {
  const Outcome *hosted; /* of the host code, with its `memory` and `writers` */
  const GArray *values;  /* of ExpectedValues, which win over that */
} ReferenceResults;

/* Compares all that the reference gives. `actual` must have memory. `steps` is what the launch cost
 * the emulator, or 0. Borrows the launch and `actual`. */
ReferenceComparison *comparison_new(const Launch *launch, const Outcome *actual,
                                    ReferenceResults reference, Tolerance tolerance, guint64 steps);
void comparison_free(ReferenceComparison *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReferenceComparison, comparison_free)

/* A "probe" is a run of the kernel on slightly disturbed floats. It shows which results come from
 * cancellation, and so carry a rounding error that is large for their size. This says whether one
 * could change the outcome. */
gboolean comparison_wants_probes(const ReferenceComparison *self);

/* Returns the launch's allocations (of Allocation) for a probe. Each `number` disturbs them in
 * another way. They borrow from the launch. */
GArray *comparison_disturb(const ReferenceComparison *self, guint number);

/* Takes the memory that a probe left into account. */
void comparison_add_probe(ReferenceComparison *self, GPtrArray *memory);

/* Whether all compared elements would be right if the kernel had given `other`. */
gboolean comparison_accepts(const ReferenceComparison *self, const Outcome *other);

/* The same for one number. */
gboolean comparison_accepts_at(const ReferenceComparison *self, const Outcome *other,
                               NumberPlace place);

/* The number at a place in `memory`, which is `expected` or that of an outcome. */
Number comparison_load(const ReferenceComparison *self, const GPtrArray *memory, NumberPlace place);

/* Whether the number at a place is wrong. */
gboolean comparison_is_wrong(const ReferenceComparison *self, NumberPlace place);

/* The last thread that wrote an element; LAUNCH_NO_THREAD if none did, or that is not known. */
guint64 comparison_writer(const ReferenceComparison *self, guint allocation, guint64 index);

/* Whether the kernel wrote an element. Without the emulator, that is whether it changed. */
gboolean comparison_is_written(const ReferenceComparison *self, guint allocation, guint64 index);

/* Whether the expected value of an element is another than it began with. */
gboolean comparison_expects_change(const ReferenceComparison *self, guint allocation,
                                   guint64 index);

/* Counts the wrong elements. */
WrongCounts comparison_count_wrong(const ReferenceComparison *self);

/* The first wrong number. There must be one. */
NumberPlace comparison_first_wrong(const ReferenceComparison *self);
