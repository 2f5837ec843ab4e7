/* Ranking the lines that may be at fault for wrong values. This is spectrum-based fault
 * localization with Ochiai's formula (Abreu et al., 2007). Each element of the output serves as a
 * test, and its dynamic slice as that test's coverage. */
#pragma once

#include "oracle/case.h"
#include "oracle/discrepancy.h"
#include "oracle/reference/comparison.h"
#include "oracle/sides/ptx/ptx.h"

/* All that slicing needs. The comparison's actual outcome is that of `program`, with writers. */
typedef struct {
  const Case *test_case;
  const PtxProgram *program; /* unoptimized */
  const ReferenceComparison *comparison;
  guint64 steps; /* of the whole launch */
  GCancellable *cancellable;
} Slicing;

/* Returns all suspicious lines (of RankedLine) for the buffer of a wrong number, the likeliest
 * first, and sets the discrepancy's `sampled_wrong` and `sampled_right`. If the kernel never wrote
 * that number, these are the conditions that guard the elements that it did write. Of a large
 * launch only some blocks are run. Empty if even one is too large. */
GArray *ranking_new(const Slicing *slicing, NumberPlace wrong, Discrepancy *discrepancy);

/* Returns the lines (of RankedLine) that the first pin at `wrong` depends on, or the other pins if
 * the kernel did not write that. NULL if the launch cannot be sliced. */
GArray *ranking_lines_of_pins(const Slicing *slicing, NumberPlace wrong,
                              const Discrepancy *discrepancy);
