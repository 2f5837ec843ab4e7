/* Pins: the values that a reduction of `differs` keeps on both sides, so that it cannot end at two
 * programs that differ for some other reason. One wrong pair is enough if chance would not give it.
 * Else, as for 0 against 1, its neighbors are pinned too. */
#pragma once

#include "oracle/discrepancy.h"
#include "oracle/reference/comparison.h"

/* Sets `pins`, `pin_count` and `guessable`, for the wrong number at `wrong`. */
void pins_choose(const ReferenceComparison *comparison, NumberPlace wrong,
                 Discrepancy *discrepancy);

/* Looks for a wrong number, in any buffer, around which all pins have their values. */
gboolean pins_find(const ReferenceComparison *comparison, const Discrepancy *discrepancy,
                   NumberPlace *found);

/* Whether an outcome has the actual value of the first pin anywhere. If not, pins_find() will fail,
 * so the reference need not run. */
gboolean pins_may_be_in(const Launch *launch, const Outcome *actual,
                        const Discrepancy *discrepancy);
