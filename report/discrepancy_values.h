/* The template values for the verdict `differs`: the pattern of the wrong elements, its picture,
 * and the ranked lines. They describe the run's input, which is judged once more for that. */
#pragma once

#include "report/context.h"

/* Sets `discrepancy` in both. `sent` gets only what the shipped case reveals anyway. Does nothing
 * for another verdict. */
void discrepancy_values_add(const ReportContext *context, json_t *sent, json_t *private);
