/* Finds where a self-checking program compares the GPU's results with its own. Each comparison in
 * its host code is tried in a run of the script in which it records its values and finds them
 * equal. The one that is sought has values that a kernel wrote on one side, and the script passes
 * when it is silenced. If none does that alone, all those with the GPU's values are tried at once.
 */
#pragma once

#include "driver/guard/recorded_run.h"

typedef struct {
  const RecordedRun *model; /* a run of the input that has not been carried out */
  guint jobs;

  guint runs;          /* the search adds its runs of the script */
  GArray *comparisons; /* of Comparison; NULL if none were found. The caller owns it */
  GArray *pairs;       /* of ValuePair, as those saw them; likewise */
} ComparisonSearch;

gboolean comparison_search_run(ComparisonSearch *self, GError **error);
