#include "reducer/reduction.h"

#include "oracle/deadline.h"
#include "reducer/format.h"
#include "reducer/history.h"
#include "reducer/keep.h"
#include "reducer/retreat.h"

/* A run that was told to stop has this long to indent its result. */
enum { TIDYING_SECONDS = 2 };

/* What the search has learnt is saved this often while nothing is kept. */
enum { SAVE_MICROSECONDS = 1000000 };

/* A steady result is run once more for this many tests, within these bounds. */
enum { CALLS_PER_LAST_RUN = 20, FEWEST_LAST_RUNS = 5, MOST_LAST_RUNS = 30 };

typedef struct {
  const ReductionSettings *settings;
  Referee *referee;
  Standing *standing;
  Witness *best; /* the standing's case, once that has followed all changes */
  History history;
  Memo *memo;
  GBytes *hazards;   /* as they were at the last save, or NULL */
  gboolean presumed; /* the best case has not been run yet, and has the input's judgement */
  guint followed;    /* of the search's changes */
  double earlier_seconds;
  gint64 saved;
} Reduction;

static G_GNUC_PRINTF(2, 3) void say(const Reduction *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  self->referee->say(text);
}

static void update_stats(Reduction *self) {
  Stats *stats = &self->standing->stats;
  if (!self->presumed) {
    stats->verdict = self->best->judgement->verdict;
    stats->stage = self->best->judgement->stage;
  }
  stats->tokens_after = self->best->measure.tokens;
  stats->steadiness = self->referee->steadiness;
  stats->seconds = self->earlier_seconds +
                   (double)(g_get_monotonic_time() - self->settings->started) / G_USEC_PER_SEC;
}

/* Outside the search, which does this itself. */
static void count_calls(Reduction *self) {
  self->standing->stats.tally.calls += g_atomic_int_and(&self->referee->oracle.extra_calls, 0);
}

static gboolean save(Reduction *self, gboolean milestone) {
  Standing *standing = self->standing;
  update_stats(self);
  case_unref(standing->best);
  standing->best = case_ref(self->best->subject);
  Milestone now = {standing->stats.seconds, standing->stats.tokens_after};
  if (milestone) g_array_append_val(standing->history, now);
  history_offer(&self->history, standing);
  store_put(self->settings->store, "rejections", memo_encode(self->memo));
  store_put(self->settings->store, "hazards", self->hazards ? g_bytes_ref(self->hazards) : NULL);
  self->saved = g_get_monotonic_time();
  return store_save(self->settings->store, standing);
}

static gboolean take_progress(const Progress *progress, gpointer data) {
  Reduction *self = data;
  const ReductionSettings *settings = self->settings;
  while (self->followed < progress->changes->len)
    standing_follow(self->standing, progress->changes->pdata[self->followed++]);
  gboolean stale = g_get_monotonic_time() - self->saved > SAVE_MICROSECONDS;
  self->standing->stats.tally = progress->tally;
  update_stats(self);
  settings->show(self->standing, progress->pass, settings->data);
  gboolean stopping = g_cancellable_is_cancelled(settings->search.cancellable);
  if (!progress->improved && !stale && !stopping) return TRUE;
  const Belief *belief = progress->belief;
  if (belief || progress->improved) g_clear_pointer(&self->hazards, g_bytes_unref);
  if (belief) self->hazards = g_bytes_new(belief->hazards, belief->count * sizeof *belief->hazards);
  return save(self, progress->improved) && !stopping;
}

/* Makes `subject` the best case, if it shows the failure. */
static gboolean adopt(Reduction *self, Case *subject, gboolean *adopted, GCancellable *cancellable,
                      GError **error) {
  Oracle *oracle = &self->referee->oracle;
  Answer answer;
  Judgement *judgement = NULL;
  g_autoptr(Judgement) goal = judgement_expect_at(self->best->judgement, 0, 0);
  self->standing->stats.tally.calls++;
  if (!oracle->test(oracle, subject, goal, &answer, &judgement, cancellable, error)) return FALSE;
  if (!(*adopted = answer == ANSWER_FAILS)) return TRUE;
  Witness witness = {case_ref(subject), judgement, measure_case(subject)};
  witness_clear(self->best);
  *self->best = witness;
  self->presumed = FALSE;
  return TRUE;
}

/* Makes the standing's case the best one. */
static void presume(Reduction *self) {
  Case *subject = self->standing->best;
  self->presumed = TRUE;
  witness_clear(self->best);
  *self->best =
      (Witness){case_ref(subject), judgement_expect_at(self->settings->input->judgement, 0, 0),
                measure_case(subject)};
}

/* Sets `held` to whether the best case could stay. */
static gboolean retreat(Reduction *self, gboolean *held, GError **error) {
  const Witness *input = self->settings->input;
  GCancellable *cancellable = self->settings->search.cancellable;
  Steadiness *steadiness = &self->referee->steadiness;
  gboolean was_flaky = steadiness_is_flaky(steadiness);
  memo_doubt(self->memo, FALSE);
  if (!retreat_measure(self->referee, input, cancellable, error)) return FALSE;
  if (steadiness_is_flaky(steadiness) && !was_flaky) {
    memo_doubt(self->memo, TRUE);
    g_clear_pointer(&self->hazards, g_bytes_unref);
    say(self,
        "The failure comes and goes: the input shows it in %u of %u runs. Each test is now "
        "repeated.",
        steadiness->failures, steadiness->runs);
  }
  g_autoptr(GPtrArray) cases = history_cases(&self->history, self->standing);
  guint index = cases->len - 1;
  if (self->best->measure.identity != input->measure.identity &&
      !retreat_find(self->referee, input, cases, &index, cancellable, error))
    return FALSE;
  if ((*held = index + 1 == cases->len)) return TRUE;
  guint64 tokens = self->best->measure.tokens;
  steadiness->setbacks++;
  history_go_back(&self->history, index, self->standing);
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
    g_autoptr(Case) doubted = case_ref(self->standing->best);
    if (!retreat(self, &held, error)) return FALSE;
    if (!held && resuming) {
      resuming = FALSE;
      g_autofree char *name = shelf_set_aside(store_shelf(self->settings->store), doubted, error);
      if (!name) return FALSE;
      say(self, "The earlier result is kept in the subfolder %s.", name);
    }
    save(self, !held);
    if (!adopt(self, self->standing->best, &adopted, self->settings->search.cancellable, error))
      return FALSE;
  }
  return TRUE;
}

static void recall_search(Reduction *self) {
  Store *store = self->settings->store;
  GBytes *now = g_bytes_new(self->settings->conditions, strlen(self->settings->conditions));
  g_autoptr(GBytes) then = store_get(store, "conditions");
  g_autoptr(GBytes) rejections = store_get(store, "rejections");
  if (then && rejections && g_bytes_equal(now, then)) memo_decode(self->memo, rejections);
  store_put(store, "conditions", now);
  self->hazards = store_get(store, "hazards");
}

static gboolean rescue_edits(const Reduction *self, GError **error) {
  GError *failure = NULL;
  g_autofree char *name =
      shelf_rescue_edits(store_shelf(self->settings->store), self->standing->best, &failure);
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
  Standing *standing = self->standing;
  if (!stored) *standing = standing_start(settings->input->subject);
  self->earlier_seconds = standing->stats.seconds;
  self->referee->steadiness = standing->stats.steadiness;
  standing->stats.tally.calls += settings->input_calls;
  standing->stats.finished = FALSE;
  recall_search(self);
  if (stored)
    presume(self);
  else
    *self->best = witness_copy(settings->input);
  save(self, TRUE);

  gboolean holds = !settings->input_missed || steadiness_is_flaky(&standing->stats.steadiness);
  if (stored) say(self, "Resuming from %" G_GUINT64_FORMAT " tokens", self->best->measure.tokens);
  if (stored && holds && !adopt(self, standing->best, &holds, settings->search.cancellable, error))
    return FALSE;
  return holds || recover(self, stored, error);
}

/* Searches to the end, where the result is run some more times. */
static gboolean search(Reduction *self, Ending *ending, GError **error) {
  SearchSettings settings = self->settings->search;
  g_autoptr(GBytes) hazards = self->hazards ? g_bytes_ref(self->hazards) : NULL;
  settings.memo = self->memo;
  settings.hazards = hazards;
  settings.report = take_progress;
  settings.data = self;
  self->followed = 0;
  Tally *tally = &self->standing->stats.tally;
  count_calls(self);
  guint64 before = tally->calls;
  self->settings->show(self->standing, "parsing", self->settings->data);
  if (!search_run(&settings, self->best, tally, ending, error)) return FALSE;
  if (*ending != ENDING_FINISHED) return TRUE;
  guint runs =
      CLAMP((tally->calls - before) / CALLS_PER_LAST_RUN, FEWEST_LAST_RUNS, MOST_LAST_RUNS);
  gboolean holds = FALSE;
  *ending = ENDING_STOPPED;
  if (!referee_check(self->referee, self->best->subject, self->best->judgement,
                     self->referee->steadiness.setbacks ? MOST_LAST_RUNS : runs, &holds,
                     settings.cancellable, error))
    return FALSE;
  if (holds) memo_vouch(self->memo, memo_mark(self->memo));
  *ending = holds ? ENDING_FINISHED : ENDING_DOUBT;
  return TRUE;
}

static gboolean tidy(Reduction *self, GCancellable *cancellable, GError **error) {
  g_autoptr(Case) indented = format_case(self->best->subject);
  g_autoptr(Case) formatted = keep_restore(self->best->subject, indented);
  gboolean adopted = FALSE;
  if (!adopt(self, formatted, &adopted, cancellable, error)) return FALSE;
  if (!adopted && self->standing->stats.finished)
    say(self, "The failure depends on the layout, so the result is not indented.");
  return TRUE;
}

static gboolean shrink(Reduction *self, gboolean stored, GError **error) {
  Ending ending = ENDING_DOUBT;
  if (!begin(self, stored, error)) return FALSE;
  while (ending == ENDING_DOUBT)
    if (!search(self, &ending, error) || (ending == ENDING_DOUBT && !recover(self, FALSE, error)))
      return FALSE;
  self->standing->stats.finished = ending == ENDING_FINISHED;
  return ending != ENDING_FINISHED || tidy(self, self->settings->search.cancellable, error);
}

gboolean reduction_run(const ReductionSettings *settings, Standing *standing, Witness *best,
                       GError **error) {
  Reduction self = {settings, settings->search.referee, standing, .best = best};
  gboolean stored = store_load(settings->store, settings->input->subject, standing);
  if (stored && !rescue_edits(&self, error)) return FALSE;
  self.history = history_load(settings->store, settings->input);
  self.memo = memo_new();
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
  memo_free(self.memo);
  g_clear_pointer(&self.hazards, g_bytes_unref);
  if (!failure) return TRUE;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}
