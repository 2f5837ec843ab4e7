/* The line map: which lines of the input each line of the result came from. It quotes the input, so
 * it is for the user alone and never goes into the archive. */
#pragma once

#include "reducer/store/record.h"
#include "report/values.h"

/* Adds "originals" and "results", the lines of the input and of the result with the links between
 * them; "places", the surviving lines of each file, for the summary; and "launch". */
void line_map_describe(const RunRecord *record, json_t *values);
