#include "driver/guard/comparison_search.h"

#include "driver/guard/comparisons.h"
#include "driver/guard/value_pairs.h"
#include "driver/guard/written_values.h"

/* Each comparison that is tried costs a run of the script. A program's check tends to come at the
 * end of its main file, and so is among the first that comparisons_find() gives. */
enum { MOST_TRIED = 32 };

/* Of the values on the GPU's side of a comparison, at least this share must be known as written. */
#define LEAST_SHARE 0.9

/* Returns the share of written values on the side that has more of them, and makes that the side of
 * the GPU. It is 0 if the pairs show no difference. The values are those that this very run wrote,
 * since a race gives others each time. */
static double orient(const RecordedRun *run, Comparison *comparison) {
  GArray *pairs = run->pairs;
  if (!pairs->len) return 0;
  g_autoptr(WrittenValues) written = written_values_new(run->recording);
  guint left = 0, right = 0;
  for (guint i = 0; i < pairs->len; i++) {
    left += written_values_have(written, g_array_index(pairs, ValuePair, i).actual);
    right += written_values_have(written, g_array_index(pairs, ValuePair, i).expected);
  }
  if ((comparison->swapped = right > left)) value_pairs_swap(pairs);
  return value_pairs_widest(pairs) ? (double)MAX(left, right) / pairs->len : 0;
}

/* Whether silencing the run's comparisons made the script pass, and their values are worth keeping.
 */
static gboolean is_decisive(const RecordedRun *run) {
  return recorded_run_is_cured(run) && value_pairs_widest(run->pairs) &&
         !value_pairs_have_constant_side(run->pairs);
}

static void take_result(ComparisonSearch *self, const RecordedRun *run) {
  self->comparisons = g_array_ref((GArray *)run->change.comparisons);
  self->pairs = g_array_ref(run->pairs);
}

static gboolean try_together(ComparisonSearch *self, const GArray *comparisons, GError **error) {
  g_auto(RecordedRun) run = *self->model;
  run.change.comparisons = comparisons;
  self->runs++;
  if (!recorded_runs_perform(&run, 1, 1, error)) return FALSE;
  if (is_decisive(&run)) take_result(self, &run);
  return TRUE;
}

/* Of several that decide alone, the one that compares the most values is taken. */
static gboolean choose(ComparisonSearch *self, const GArray *runs, GError **error) {
  g_autoptr(GArray) with_results = comparisons_new();
  const RecordedRun *best = NULL;
  for (guint i = 0; i < runs->len; i++) {
    const RecordedRun *run = &g_array_index(runs, RecordedRun, i);
    Comparison *comparison = &g_array_index(run->change.comparisons, Comparison, 0);
    if (orient(run, comparison) < LEAST_SHARE) continue;
    comparisons_add(with_results, *comparison);
    if (is_decisive(run) && (!best || run->pairs->len > best->pairs->len)) best = run;
  }
  if (best) take_result(self, best);
  return best || with_results->len < 2 || try_together(self, with_results, error);
}

gboolean comparison_search_run(ComparisonSearch *self, GError **error) {
  g_autoptr(GArray) all = comparisons_find(self->model->test_case);
  g_autoptr(GPtrArray) singles = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(RecordedRun));
  g_array_set_clear_func(runs, (GDestroyNotify)recorded_run_clear);
  for (guint i = 0; i < MIN(all->len, MOST_TRIED); i++) {
    GArray *single = comparisons_new();
    comparisons_add(single, g_array_index(all, Comparison, i));
    g_ptr_array_add(singles, single);
    RecordedRun run = *self->model;
    run.change.comparisons = single;
    g_array_append_val(runs, run);
  }
  self->runs += runs->len;
  return recorded_runs_perform((RecordedRun *)runs->data, runs->len, self->jobs, error) &&
         choose(self, runs, error);
}
