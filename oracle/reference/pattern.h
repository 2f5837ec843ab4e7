/* The pattern of a buffer's wrong elements, in words and as a picture. */
#pragma once

#include "oracle/discrepancy.h"
#include "oracle/reference/comparison.h"

/* Sets `pattern`, and `picture` with its sizes. The allocation must have a wrong element. */
void pattern_describe(const ReferenceComparison *comparison, guint allocation,
                      Discrepancy *discrepancy);

/* Returns a count as the pattern has it: "1,000". */
char *pattern_format_count(guint64 count);
