#include "reducer/reduction.h"

#include "base/deadline.h"
#include "reducer/edit/format.h"
#include "reducer/edit/keep.h"
#include "reducer/search/rollback.h"
#include "reducer/store/history.h"

/* A run that was told to stop has this long to indent its result. */
enum { TIDYING_SECONDS = 2 };

/* What the search has learnt is saved this often while nothing is kept. */
enum { SAVE_MICROSECONDS = 1000000 };

/* A steady result is run once more for this many tests, within these bounds. */
enum { CALLS_PER_LAST_RUN = 20, FEWEST_LAST_RUNS = 5, MOST_LAST_RUNS = 30 };

typedef struct {
  const ReductionSettings *settings;
  RetryingOracle *retrying;
  Checkpoint *checkpoint;
  InterestingCase *best; /* the standing's case, once that has followed all changes */
  History history;
  AnswerCache *cache;
  GBytes *removal_risks; /* as they were at the last save, or NULL */
  gboolean presumed;     /* the best case has not been run yet, and has the input's judgement */
  guint followed;        /* of the search's changes */
  double earlier_seconds;
  gint64 saved;
} Reduction;

static G_GNUC_PRINTF(2, 3) void say(const Reduction *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  self->retrying->say(text);
}

static void update_stats(Reduction *self) {
  Stats *stats = &self->checkpoint->stats;
  if (!self->presumed) {
    stats->verdict = self->best->judgement->verdict;
    stats->stage = self->best->judgement->stage;
  }
  stats->tokens_after = self->best->measure.tokens;
  stats->failure_rate = self->retrying->failure_rate;
  stats->seconds = self->earlier_seconds +
                   (double)(g_get_monotonic_time() - self->settings->started) / G_USEC_PER_SEC;
}

/* Outside the search, which does this itself. */
static void count_calls(Reduction *self) {
  self->checkpoint->stats.counts.calls += g_atomic_int_and(&self->retrying->oracle.extra_calls, 0);
}

static gboolean save(Reduction *self, gboolean milestone) {
  Checkpoint *checkpoint = self->checkpoint;
  update_stats(self);
  case_unref(checkpoint->best);
  checkpoint->best = case_ref(self->best->subject);
  SizeSample now = {checkpoint->stats.seconds, checkpoint->stats.tokens_after};
  if (milestone) g_array_append_val(checkpoint->history, now);
  history_offer(&self->history, checkpoint);
  store_put(self->settings->store, "rejections", answer_cache_encode(self->cache));
  store_put(self->settings->store, "hazards",
            self->removal_risks ? g_bytes_ref(self->removal_risks) : NULL);
  self->saved = g_get_monotonic_time();
  return store_save(self->settings->store, checkpoint);
}

static gboolean take_progress(const Progress *progress, gpointer data) {
  Reduction *self = data;
  const ReductionSettings *settings = self->settings;
  while (self->followed < progress->changes->len)
    checkpoint_follow(self->checkpoint, progress->changes->pdata[self->followed++]);
  gboolean stale = g_get_monotonic_time() - self->saved > SAVE_MICROSECONDS;
  self->checkpoint->stats.counts = progress->counts;
  update_stats(self);
  settings->show(self->checkpoint, progress->pass, settings->data);
  gboolean stopping = g_cancellable_is_cancelled(settings->search.cancellable);
  if (!progress->improved && !stale && !stopping) return TRUE;
  const RiskModel *risk_model = progress->risk_model;
  if (risk_model || progress->improved) g_clear_pointer(&self->removal_risks, g_bytes_unref);
  if (risk_model)
    self->removal_risks = g_bytes_new(risk_model->removal_risks,
                                      risk_model->count * sizeof *risk_model->removal_risks);
  return save(self, progress->improved) && !stopping;
}

/* Makes `subject` the best case, if it shows the failure. */
static gboolean adopt(Reduction *self, Case *subject, gboolean *adopted, GCancellable *cancellable,
                      GError **error) {
  Oracle *oracle = &self->retrying->oracle;
  Answer answer;
  Judgement *judgement = NULL;
  g_autoptr(Judgement) goal = judgement_expect_at(self->best->judgement, 0, 0);
  self->checkpoint->stats.counts.calls++;
  if (!oracle->test(oracle, subject, goal, &answer, &judgement, cancellable, error)) return FALSE;
  if (!(*adopted = answer == ANSWER_INTERESTING)) return TRUE;
  InterestingCase interesting = {case_ref(subject), judgement, measure_case(subject)};
  interesting_case_clear(self->best);
  *self->best = interesting;
  self->presumed = FALSE;
  return TRUE;
}

/* Makes the standing's case the best one. */
static void presume(Reduction *self) {
  Case *subject = self->checkpoint->best;
  self->presumed = TRUE;
  interesting_case_clear(self->best);
  *self->best = (InterestingCase){case_ref(subject),
                                  judgement_expect_at(self->settings->input->judgement, 0, 0),
                                  measure_case(subject)};
}

/* Sets `held` to whether the best case could stay. */
static gboolean rollback(Reduction *self, gboolean *held, GError **error) {
  const InterestingCase *input = self->settings->input;
  GCancellable *cancellable = self->settings->search.cancellable;
  FailureRate *failure_rate = &self->retrying->failure_rate;
  gboolean was_flaky = failure_rate_is_flaky(failure_rate);
  answer_cache_doubt(self->cache, FALSE);
  if (!rollback_measure(self->retrying, input, cancellable, error)) return FALSE;
  if (failure_rate_is_flaky(failure_rate) && !was_flaky) {
    answer_cache_doubt(self->cache, TRUE);
    g_clear_pointer(&self->removal_risks, g_bytes_unref);
    say(self,
        "The failure comes and goes: the input shows it in %u of %u runs. Each test is now "
        "repeated.",
        failure_rate->failures, failure_rate->runs);
  }
  g_autoptr(GPtrArray) cases = history_cases(&self->history, self->checkpoint);
  guint index = cases->len - 1;
  if (self->best->measure.identity != input->measure.identity &&
      !rollback_find(self->retrying, input, cases, &index, cancellable, error))
    return FALSE;
  if ((*held = index + 1 == cases->len)) return TRUE;
  guint64 tokens = self->best->measure.tokens;
  failure_rate->rollbacks++;
  history_go_back(&self->history, index, self->checkpoint);
  presume(self);
  say(self,
      "The case of %" G_GUINT64_FORMAT " tokens fails less often than the input; going back "
      "to one of %" G_GUINT64_FORMAT ".",
      tokens, self->best->measure.tokens);
  return TRUE;
}

/* Retreats as far as need be, and has the case that it ends at judged afresh. A result that an
 * earlier run left is set aside before it is given up. */
static gboolean recover(Reduction *self, gboolean resuming, GError **error) {
  for (gboolean adopted = FALSE, held = FALSE; !adopted;) {
    g_autoptr(Case) doubted = case_ref(self->checkpoint->best);
    if (!rollback(self, &held, error)) return FALSE;
    if (!held && resuming) {
      resuming = FALSE;
      g_autofree char *name =
          result_files_set_aside(store_result_files(self->settings->store), doubted, error);
      if (!name) return FALSE;
      say(self, "The earlier result is kept in the subfolder %s.", name);
    }
    save(self, !held);
    if (!adopt(self, self->checkpoint->best, &adopted, self->settings->search.cancellable, error))
      return FALSE;
  }
  return TRUE;
}

static void recall_search(Reduction *self) {
  Store *store = self->settings->store;
  GBytes *now = g_bytes_new(self->settings->conditions, strlen(self->settings->conditions));
  g_autoptr(GBytes) then = store_get(store, "conditions");
  g_autoptr(GBytes) rejections = store_get(store, "rejections");
  if (then && rejections && g_bytes_equal(now, then)) answer_cache_decode(self->cache, rejections);
  store_put(store, "conditions", now);
  self->removal_risks = store_get(store, "hazards");
}

static gboolean rescue_edits(const Reduction *self, GError **error) {
  GError *failure = NULL;
  g_autofree char *name = result_files_rescue_edits(store_result_files(self->settings->store),
                                                    self->checkpoint->best, &failure);
  if (name)
    say(self,
        "The result was changed by hand. Those files are kept in the subfolder %s; to reduce them, "
        "give them as the input, and another folder with -o.",
        name);
  if (failure) g_propagate_error(error, failure);
  return !failure;
}

static gboolean begin(Reduction *self, gboolean stored, GError **error) {
  const ReductionSettings *settings = self->settings;
  Checkpoint *checkpoint = self->checkpoint;
  if (!stored) *checkpoint = checkpoint_start(settings->input->subject);
  self->earlier_seconds = checkpoint->stats.seconds;
  self->retrying->failure_rate = checkpoint->stats.failure_rate;
  checkpoint->stats.counts.calls += settings->input_calls;
  checkpoint->stats.finished = FALSE;
  recall_search(self);
  if (stored)
    presume(self);
  else
    *self->best = interesting_case_copy(settings->input);
  save(self, TRUE);

  gboolean holds =
      !settings->input_missed || failure_rate_is_flaky(&checkpoint->stats.failure_rate);
  if (stored) say(self, "Resuming from %" G_GUINT64_FORMAT " tokens", self->best->measure.tokens);
  if (stored && holds &&
      !adopt(self, checkpoint->best, &holds, settings->search.cancellable, error))
    return FALSE;
  return holds || recover(self, stored, error);
}

/* Searches to the end, where the result is run some more times. */
static gboolean search(Reduction *self, Ending *ending, GError **error) {
  SearchSettings settings = self->settings->search;
  g_autoptr(GBytes) removal_risks = self->removal_risks ? g_bytes_ref(self->removal_risks) : NULL;
  settings.cache = self->cache;
  settings.removal_risks = removal_risks;
  settings.report = take_progress;
  settings.data = self;
  self->followed = 0;
  TestCounts *counts = &self->checkpoint->stats.counts;
  count_calls(self);
  guint64 before = counts->calls;
  self->settings->show(self->checkpoint, "parsing", self->settings->data);
  if (!search_run(&settings, self->best, counts, ending, error)) return FALSE;
  if (*ending != ENDING_FINISHED) return TRUE;
  guint runs =
      CLAMP((counts->calls - before) / CALLS_PER_LAST_RUN, FEWEST_LAST_RUNS, MOST_LAST_RUNS);
  gboolean holds = FALSE;
  *ending = ENDING_STOPPED;
  if (!retrying_oracle_check(self->retrying, self->best->subject, self->best->judgement,
                             self->retrying->failure_rate.rollbacks ? MOST_LAST_RUNS : runs, &holds,
                             settings.cancellable, error))
    return FALSE;
  if (holds) answer_cache_vouch(self->cache, answer_cache_mark(self->cache));
  *ending = holds ? ENDING_FINISHED : ENDING_DOUBT;
  return TRUE;
}

static gboolean tidy(Reduction *self, GCancellable *cancellable, GError **error) {
  g_autoptr(Case) indented = format_case(self->best->subject);
  g_autoptr(Case) formatted = keep_restore(self->best->subject, indented);
  gboolean adopted = FALSE;
  if (!adopt(self, formatted, &adopted, cancellable, error)) return FALSE;
  if (!adopted && self->checkpoint->stats.finished)
    say(self, "The failure depends on the layout, so the result is not indented.");
  return TRUE;
}

static gboolean shrink(Reduction *self, gboolean stored, GError **error) {
  Ending ending = ENDING_DOUBT;
  if (!begin(self, stored, error)) return FALSE;
  while (ending == ENDING_DOUBT)
    if (!search(self, &ending, error) || (ending == ENDING_DOUBT && !recover(self, FALSE, error)))
      return FALSE;
  self->checkpoint->stats.finished = ending == ENDING_FINISHED;
  return ending != ENDING_FINISHED || tidy(self, self->settings->search.cancellable, error);
}

gboolean reduction_run(const ReductionSettings *settings, Checkpoint *checkpoint,
                       InterestingCase *best, GError **error) {
  Reduction self = {settings, settings->search.retrying, checkpoint, .best = best};
  gboolean stored = store_load(settings->store, settings->input->subject, checkpoint);
  if (stored && !rescue_edits(&self, error)) return FALSE;
  self.history = history_load(settings->store, settings->input);
  self.cache = answer_cache_new();
  g_autoptr(GError) failure = NULL;
  shrink(&self, stored, &failure);
  if (g_cancellable_is_cancelled(settings->search.cancellable)) {
    g_clear_error(&failure);
    g_autoptr(Deadline) deadline = deadline_new(NULL, TIDYING_SECONDS);
    tidy(&self, deadline->cancellable, NULL);
  }
  count_calls(&self);
  save(&self, TRUE);
  history_clear(&self.history);
  answer_cache_free(self.cache);
  g_clear_pointer(&self.removal_risks, g_bytes_unref);
  if (!failure) return TRUE;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}
