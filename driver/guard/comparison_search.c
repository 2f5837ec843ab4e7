#include "driver/guard/comparison_search.h"

#include "driver/guard/comparisons.h"
#include "driver/guard/value_pairs.h"

/* Each comparison that is tried costs a run of the script. A program's check tends to come at the
 * end of its main file, and so is among the first that comparisons_find() gives. */
enum { MOST_TRIED = 32 };

/* Returns whether one side has the GPU's values, and makes that the first. */
static gboolean orient(const RecordedRun *run, Comparison *comparison) {
  if (!value_pairs_widest(run->pairs)) return FALSE;
  g_autoptr(WrittenValues) written = written_values_new(run->recording);
  double left = value_pairs_written_share(run->pairs, written);
  value_pairs_swap(run->pairs);
  double right = value_pairs_written_share(run->pairs, written);
  if (!(comparison->swapped = right > left)) value_pairs_swap(run->pairs);
  return MAX(left, right) >= LEAST_WRITTEN_SHARE;
}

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
    if (!orient(run, comparison)) continue;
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
