#include "reducer/search/planner.h"

#include <math.h>

/* What an edit is worth that removes no weight, but lowers a later part of the measure. */
#define LEAST_GAIN 0.3

typedef struct {
  Entry *entry;
  double gain, removal_risk;
} Option;

/* The entries chosen so far, and for each token a number for the span that removes it, or 0. */
typedef struct {
  GPtrArray *entries;
  guint *claims;
  guint spans;
} Choice;

static gboolean splits_claim(const Choice *self, guint token) {
  return token && self->claims[token] && self->claims[token] == self->claims[token - 1];
}

static gboolean conflicts(const Choice *self, const Entry *entry) {
  TokenSpan subject = entry->subject;
  gboolean claimed = subject.first < subject.end && self->claims[subject.first] &&
                     self->claims[subject.first] == self->claims[subject.end - 1];
  for (guint i = 0; i < entry->spans->len && !claimed; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    claimed = self->claims[span.first] != self->claims[span.end - 1] &&
              (splits_claim(self, span.first) || splits_claim(self, span.end));
  }
  return claimed;
}

static void choose(Choice *self, Entry *entry) {
  g_ptr_array_add(self->entries, entry_ref(entry));
  for (guint i = 0; i < entry->spans->len; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    if (self->claims[span.first] && self->claims[span.first] == self->claims[span.end - 1])
      continue;
    self->spans++;
    for (guint token = span.first; token < span.end; token++) self->claims[token] = self->spans;
  }
}

static Choice choice_new(const Pool *pool) {
  return (Choice){entry_array_new(), g_new0(guint, pool->risk_model->count + 1), 0};
}

static GPtrArray *choice_finish(Choice *self) {
  g_free(self->claims);
  return self->entries;
}

/* The pool's belief, as it will be if the running tests fail. */
typedef struct {
  double *removal_risks; /* running sums, like the next two */
  double *weights;
  double *worth; /* each weight, times the chance that the token is still there by then */
} Outlook;

static void outlook_clear(Outlook *self) {
  g_free(self->removal_risks);
  g_free(self->weights);
  g_free(self->worth);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outlook, outlook_clear)

static void discount(const Entry *entry, double failure, double *removal_risks, double *worth) {
  for (guint i = 0; entry->state != ENTRY_GONE && i < entry->spans->len; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    for (guint token = span.first; token < span.end; token++) {
      worth[token] *= failure;
      if (failure) removal_risks[token] *= 1 + (1 / failure - 1) * MIN(entry->edit->exposure, 1);
    }
  }
}

static Outlook outlook_new(const Pool *pool, const GPtrArray *running) {
  const RiskModel *risk_model = pool->risk_model;
  g_autofree double *removal_risks =
      g_memdup2(risk_model->removal_risks, (risk_model->count + 1) * sizeof(double));
  g_autofree double *worth = g_new(double, risk_model->count + 1);
  for (guint i = 0; i < risk_model->count; i++) worth[i] = risk_model->weights[i];
  Outlook self = {.weights = running_sums(worth, risk_model->count)};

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

static double gain_of(const Entry *entry, const Outlook *outlook) {
  double weight = 0, worth = 0;
  for (guint i = 0; i < entry->spans->len; i++) {
    TokenSpan span = g_array_index(entry->spans, TokenSpan, i);
    weight += outlook->weights[span.end] - outlook->weights[span.first];
    worth += outlook->worth[span.end] - outlook->worth[span.first];
  }
  double gain = MAX(weight - entry->added + entry->edit->bonus, LEAST_GAIN);
  return weight ? gain * worth / weight : gain;
}

static int by_yield(gconstpointer one, gconstpointer other) {
  const Option *a = one, *b = other;
  double ours = a->gain * b->removal_risk, theirs = b->gain * a->removal_risk;
  return (ours < theirs) - (ours > theirs);
}

/* The open edits that no test has, those with the most gain for their hazard first. */
static GArray *list_options(const Pool *pool, const Outlook *outlook) {
  GArray *options = g_array_new(FALSE, FALSE, sizeof(Option));
  for (guint i = 0; i < pool->entries->len; i++) {
    Entry *entry = pool->entries->pdata[i];
    if (entry->state != ENTRY_OPEN || entry->tests) continue;
    Option option = {entry, gain_of(entry, outlook),
                     entry_removal_risk(entry, outlook->removal_risks)};
    if (option.gain > 1e-6) g_array_append_val(options, option);
  }
  g_array_sort(options, by_yield);
  return options;
}

static double score(const Option *option, double appetite) {
  return log(option->gain) - option->removal_risk / appetite;
}

/* A test is worth its gain times exp(-hazard / appetite). It starts from the best single edit, and
 * takes others in order while they raise that. */
GPtrArray *plan_test(const Pool *pool, const GPtrArray *running, guint workers) {
  g_auto(Outlook) outlook = outlook_new(pool, running);
  g_autoptr(GArray) options = list_options(pool, &outlook);
  double all = 0;
  for (guint i = 0; i < pool->risk_model->count; i++) all += pool->risk_model->removal_risks[i];
  double appetite = CLAMP(all / workers, 0.25, 1);

  Option best = {0};
  for (guint i = 0; i < options->len; i++) {
    const Option *option = &g_array_index(options, Option, i);
    if (!best.entry || score(option, appetite) > score(&best, appetite)) best = *option;
  }
  Choice choice = choice_new(pool);
  if (best.entry) choose(&choice, best.entry);
  for (guint i = 0; i < options->len; i++) {
    const Option *option = &g_array_index(options, Option, i);
    if (option->entry == best.entry ||
        log1p(option->gain / best.gain) <= option->removal_risk / appetite ||
        conflicts(&choice, option->entry))
      continue;
    choose(&choice, option->entry);
    best.gain += option->gain;
    best.removal_risk += option->removal_risk;
  }
  return choice_finish(&choice);
}

GPtrArray *plan_merge(const Pool *pool) {
  Choice choice = choice_new(pool);
  /* Those that a merge is testing already come first, so that each merge includes the one before.
   */
  for (int merging = 1; merging >= 0; merging--)
    for (guint i = 0; i < pool->entries->len; i++) {
      Entry *entry = pool->entries->pdata[i];
      if (entry->state == ENTRY_INTERESTING && (entry->tests > 0) == merging &&
          !conflicts(&choice, entry))
        choose(&choice, entry);
    }
  return choice_finish(&choice);
}

GPtrArray *plan_vetting(const Pool *pool, guint count) {
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  g_auto(Outlook) outlook = outlook_new(pool, none);
  g_autoptr(GArray) options = list_options(pool, &outlook);
  GPtrArray *entries = entry_array_new();
  for (guint i = 0; i < options->len && entries->len < count; i++) {
    Entry *entry = g_array_index(options, Option, i).entry;
    if (!entry->vetted) g_ptr_array_add(entries, entry_ref(entry));
  }
  return entries;
}
