/* How the result came from the input. This is for the user alone. */
#pragma once

#include "reducer/store/record.h"
#include "report/template.h"

/* Adds "originals" and "results", the lines of both and how they are related; "places", the lines
 * that survive, by file; and "plot", the size over time. */
void line_map_describe(const RunRecord *record, json_t *values);
