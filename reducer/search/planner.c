#include "reducer/search/planner.h"

#include <math.h>

/* What an edit is worth that removes no weight, but lowers a later part of the measure. */
#define LEAST_GAIN 0.3

typedef struct {
  Entry *entry;
  double gain, removal_risk;
} RatedEntry;

/* The entries chosen so far. Each span that they remove *claims* its tokens: `claims` has, for each
 * token, the number of that span, or 0. */
typedef struct {
  GPtrArray *entries;
  guint *claims;
  guint spans;
} Plan;

/* Whether the place before a token lies inside a claimed span. */
static gboolean splits_claim(const Plan *self, guint token) {
  return token && self->claims[token] && self->claims[token] == self->claims[token - 1];
}

/* Whether the plan already removes the entry's primary span, or overlaps one of its spans without
 * nesting. */
static gboolean conflicts(const Plan *self, const Entry *entry) {
  TokenSpan primary = entry->primary;
  gboolean claimed = primary.first < primary.end && self->claims[primary.first] &&
                     self->claims[primary.first] == self->claims[primary.end - 1];
  for (guint i = 0; i < entry->spans->len && !claimed; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    claimed = self->claims[span.first] != self->claims[span.end - 1] &&
              (splits_claim(self, span.first) || splits_claim(self, span.end));
  }
  return claimed;
}

static void plan_add(Plan *self, Entry *entry) {
  g_ptr_array_add(self->entries, entry_ref(entry));
  for (guint i = 0; i < entry->spans->len; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    if (self->claims[span.first] && self->claims[span.first] == self->claims[span.end - 1])
      continue;
    self->spans++;
    for (guint token = span.first; token < span.end; token++) self->claims[token] = self->spans;
  }
}

static Plan plan_new(const Pool *pool) {
  return (Plan){entry_array_new(), g_new0(guint, pool->risk_model->count + 1), 0};
}

static GPtrArray *plan_finish(Plan *self) {
  g_free(self->claims);
  return self->entries;
}

/* The risk model, as it will be if the running tests are uninteresting. Each member is an array of
 * running sums over the tokens. */
typedef struct {
  double *removal_risks;
  double *weights;
  double *worth; /* each weight, times the chance that the token is still there by then */
} Forecast;

static void forecast_clear(Forecast *self) {
  g_free(self->removal_risks);
  g_free(self->weights);
  g_free(self->worth);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forecast, forecast_clear)

/* Adjusts the tokens that an entry removes, for a test of it that is uninteresting with probability
 * `miss_chance`. */
static void discount(const Entry *entry, double miss_chance, double *removal_risks, double *worth) {
  for (guint i = 0; entry->state != ENTRY_GONE && i < entry->spans->len; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    for (guint token = span.first; token < span.end; token++) {
      worth[token] *= miss_chance;
      if (miss_chance)
        removal_risks[token] *= 1 + (1 / miss_chance - 1) * MIN(entry->edit->exposure, 1);
    }
  }
}

static Forecast forecast_new(const Pool *pool, const GPtrArray *running) {
  const RiskModel *risk_model = pool->risk_model;
  g_autofree double *removal_risks =
      g_memdup2(risk_model->removal_risks, (risk_model->count + 1) * sizeof(double));
  g_autofree double *worth = g_new(double, risk_model->count + 1);
  for (guint i = 0; i < risk_model->count; i++) worth[i] = risk_model->weights[i];
  Forecast self = {.weights = running_sums(worth, risk_model->count)};

  g_autofree double *sums = running_sums(removal_risks, risk_model->count);
  for (guint i = 0; i < running->len; i++) {
    const GPtrArray *test = running->pdata[i];
    double total = 0.01;
    for (guint j = 0; j < test->len; j++)
      if (((const Entry *)test->pdata[j])->state != ENTRY_GONE)
        total += entry_removal_risk(test->pdata[j], sums);
    for (guint j = 0; j < test->len; j++)
      discount(test->pdata[j], -expm1(-total), removal_risks, worth);
  }
  for (guint i = 0; i < pool->entries->len; i++)
    if (((const Entry *)pool->entries->pdata[i])->state == ENTRY_INTERESTING)
      discount(pool->entries->pdata[i], 0, removal_risks, worth);
  self.removal_risks = running_sums(removal_risks, risk_model->count);
  self.worth = running_sums(worth, risk_model->count);
  return self;
}

/* The weight that an edit takes off the case, less the share that other tests are expected to take
 * first. */
static double gain_of(const Entry *entry, const Forecast *forecast) {
  double weight = 0, worth = 0;
  for (guint i = 0; i < entry->spans->len; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    weight += forecast->weights[span.end] - forecast->weights[span.first];
    worth += forecast->worth[span.end] - forecast->worth[span.first];
  }
  double gain = MAX(weight - entry->added + entry->edit->bonus, LEAST_GAIN);
  return weight ? gain * worth / weight : gain;
}

static int by_gain_per_risk(gconstpointer one, gconstpointer other) {
  const RatedEntry *a = one, *b = other;
  double ours = a->gain * b->removal_risk, theirs = b->gain * a->removal_risk;
  return (ours < theirs) - (ours > theirs);
}

/* A RatedEntry for each open edit that no test has, those with the most gain for their risk
 * first. */
static GArray *rank_entries(const Pool *pool, const Forecast *forecast) {
  GArray *ranking = g_array_new(FALSE, FALSE, sizeof(RatedEntry));
  for (guint i = 0; i < pool->entries->len; i++) {
    Entry *entry = pool->entries->pdata[i];
    if (entry->state != ENTRY_OPEN || entry->tests) continue;
    RatedEntry rated = {entry, gain_of(entry, forecast),
                        entry_removal_risk(entry, forecast->removal_risks)};
    if (rated.gain > 1e-6) g_array_append_val(ranking, rated);
  }
  g_array_sort(ranking, by_gain_per_risk);
  return ranking;
}

/* The logarithm of what a test of this edit alone is worth. */
static double score(const RatedEntry *rated, double risk_tolerance) {
  return log(rated->gain) - rated->removal_risk / risk_tolerance;
}

/* A test is worth its gain times exp(-risk / risk_tolerance). It starts from the best single edit,
 * and takes others in order while they raise that. With a tolerance of 1 this is the expected gain;
 * a lower one shares the total risk among the workers. */
GPtrArray *plan_test(const Pool *pool, const GPtrArray *running, guint workers) {
  g_auto(Forecast) forecast = forecast_new(pool, running);
  g_autoptr(GArray) ranking = rank_entries(pool, &forecast);
  double all = 0;
  for (guint i = 0; i < pool->risk_model->count; i++) all += pool->risk_model->removal_risks[i];
  double risk_tolerance = CLAMP(all / workers, 0.25, 1);

  RatedEntry best = {0};
  for (guint i = 0; i < ranking->len; i++) {
    const RatedEntry *rated = &g_array_index(ranking, RatedEntry, i);
    if (!best.entry || score(rated, risk_tolerance) > score(&best, risk_tolerance)) best = *rated;
  }
  Plan plan = plan_new(pool);
  if (best.entry) plan_add(&plan, best.entry);
  for (guint i = 0; i < ranking->len; i++) {
    const RatedEntry *rated = &g_array_index(ranking, RatedEntry, i);
    if (rated->entry == best.entry ||
        log1p(rated->gain / best.gain) <= rated->removal_risk / risk_tolerance ||
        conflicts(&plan, rated->entry))
      continue;
    plan_add(&plan, rated->entry);
    best.gain += rated->gain;
    best.removal_risk += rated->removal_risk;
  }
  return plan_finish(&plan);
}

GPtrArray *plan_merge(const Pool *pool) {
  Plan plan = plan_new(pool);
  /* Edits that are in a running merge come first, so that each merge includes the one before. */
  for (int merging = 1; merging >= 0; merging--)
    for (guint i = 0; i < pool->entries->len; i++) {
      Entry *entry = pool->entries->pdata[i];
      if (entry->state == ENTRY_INTERESTING && (entry->tests > 0) == merging &&
          !conflicts(&plan, entry))
        plan_add(&plan, entry);
    }
  return plan_finish(&plan);
}

GPtrArray *plan_precheck(const Pool *pool, guint count) {
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  g_auto(Forecast) forecast = forecast_new(pool, none);
  g_autoptr(GArray) ranking = rank_entries(pool, &forecast);
  GPtrArray *entries = entry_array_new();
  for (guint i = 0; i < ranking->len && entries->len < count; i++) {
    Entry *entry = g_array_index(ranking, RatedEntry, i).entry;
    if (!entry->prechecked) g_ptr_array_add(entries, entry_ref(entry));
  }
  return entries;
}
