#include "reducer/search/search.h"

#include "reducer/passes/table.h"
#include "reducer/search/attempt.h"
#include "reducer/search/descent.h"

/* How many interesting detours are followed from one case. Each costs a descent. */
enum { MOST_DETOURS = 3 };

typedef struct {
  const SearchSettings *settings;
  InterestingCase *best;
  GPtrArray *changes;
  TestCounts *counts;
  Ending *ending;
} Search;

/* Reports progress during a detour. The caller sees the best case from before it, and none of its
 * steps. */
static gboolean report_detour(const Progress *progress, gpointer data) {
  const Search *self = data;
  Progress outer = {self->best, .changes = self->changes, .pass = progress->pass,
                    .counts = progress->counts};
  return self->settings->report(&outer, self->settings->data);
}

/* Descends from the result of a detour's edit. Sets `smaller` to whether that led to a smaller
 * case, which is then the best. */
static gboolean follow_detour(Search *self, const Attempt *attempt, gboolean *smaller,
                              GError **error) {
  g_auto(InterestingCase) grown = interesting_case_copy(&attempt->result);
  g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
  g_ptr_array_add(steps, change_new(self->best->test_case, attempt->edits));
  SearchSettings settings = *self->settings;
  settings.report = report_detour;
  settings.data = self;
  if (!descend(&settings, DESCENT_DETOUR, &grown, steps, self->counts, self->ending, error))
    return FALSE;
  if (!(*smaller = measure_is_less(&grown.measure, &self->best->measure))) return TRUE;
  interesting_case_improve(self->best, &grown);
  g_ptr_array_extend_and_steal(self->changes, g_steal_pointer(&steps));
  g_log("kept", G_LOG_LEVEL_DEBUG, "detour");
  Progress progress = {self->best, TRUE, self->changes, "detour", *self->counts, NULL};
  if (!self->settings->report(&progress, self->settings->data)) *self->ending = ENDING_STOPPED;
  return TRUE;
}

/* An Attempt for each edit that is marked as a detour. */
static GPtrArray *list_detours(const Search *self) {
  g_autoptr(GPtrArray) proposals =
      passes_propose(self->best, &self->settings->retrying->oracle, FALSE, TRUE,
                     self->settings->skipped, self->settings->cancellable);
  GPtrArray *detours = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_free);
  for (guint pass = 0; pass < proposals->len; pass++) {
    const GPtrArray *edits = proposals->pdata[pass];
    for (guint i = 0; edits && i < edits->len; i++) {
      if (!((const Edit *)edits->pdata[i])->detour) continue;
      GPtrArray *one = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free);
      g_ptr_array_add(one, edit_copy(edits->pdata[i]));
      Attempt *attempt = attempt_new(self->best, one);
      attempt->may_grow = TRUE;
      g_ptr_array_add(detours, attempt);
    }
  }
  return detours;
}

/* Follows the detours from the best case until one leads to a smaller case, and sets `smaller` to
 * whether one did. */
static gboolean try_detours(Search *self, gboolean *smaller, GError **error) {
  g_autoptr(GPtrArray) detours = list_detours(self);
  *smaller = FALSE;
  for (guint i = 0, followed = 0;
       i < detours->len && followed < MOST_DETOURS && *self->ending == ENDING_FINISHED && !*smaller;
       i++) {
    Attempt *attempt = detours->pdata[i];
    g_autoptr(GError) failure = NULL;
    if (!attempt_run(attempt, &self->settings->retrying->oracle, self->settings->cache,
                     self->settings->cancellable, &failure)) {
      *self->ending = ENDING_STOPPED;
      if (g_cancellable_is_cancelled(self->settings->cancellable)) return TRUE;
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    self->counts->calls += attempt->asked;
    if (!report_detour(&(Progress){.pass = "detour", .counts = *self->counts}, self))
      *self->ending = ENDING_STOPPED;
    if (attempt->answer != ANSWER_INTERESTING || *self->ending != ENDING_FINISHED) continue;
    followed++;
    if (!follow_detour(self, attempt, smaller, error)) return FALSE;
  }
  return TRUE;
}

gboolean search_run(const SearchSettings *settings, InterestingCase *best, TestCounts *counts,
                    Ending *ending, GError **error) {
  g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func((GDestroyNotify)change_free);
  Search self = {settings, best, changes, counts, ending};
  gboolean ok = descend(settings, DESCENT_MAIN, best, changes, counts, ending, error);
  for (gboolean smaller = TRUE; ok && *ending == ENDING_FINISHED && smaller;)
    ok = try_detours(&self, &smaller, error);
  return ok;
}
