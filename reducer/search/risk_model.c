#include "reducer/search/risk_model.h"

#include "reducer/edit/measure.h"

#include <math.h>

/* A failure needs at least about this many separate places: what triggers it, what feeds that, and
 * what shows the result. */
#define LEAST_TOTAL_RISK 4.0

static RiskModel *risk_model_blank(const Case *test_case) {
  RiskModel *self = g_new0(RiskModel, 1);
  self->tokens = g_ptr_array_new_with_free_func((GDestroyNotify)tokens_free);
  self->sources = test_case->sources->len;
  self->starts = g_new0(guint, case_text_count(test_case));
  for (guint file = 0; file < case_text_count(test_case); file++) {
    Tokens *tokens = tokens_new(case_text(test_case, file));
    g_ptr_array_add(self->tokens, tokens);
    self->starts[file] = self->count;
    self->count += tokens->code->len;
  }
  self->removal_risks = g_new0(double, self->count + 1);
  self->weights = g_new0(float, self->count + 1);
  for (guint file = 0; file < test_case->sources->len; file++) {
    const Tokens *tokens = self->tokens->pdata[file];
    for (guint i = 0; i < tokens->code->len; i++)
      self->weights[self->starts[file] + i] = measure_weigh(tokens, i);
  }
  return self;
}

/* Raises the total risk to LEAST_TOTAL_RISK, evenly over the tokens. Each gets a little in any
 * case, since a risk of 0 could never grow. */
static RiskModel *top_up(RiskModel *self) {
  double total = 0;
  for (guint i = 0; i < self->count; i++) total += self->removal_risks[i];
  double missing = MAX(LEAST_TOTAL_RISK - total, 0) / self->count, least = 0.5 / self->count;
  for (guint i = 0; i < self->count; i++)
    self->removal_risks[i] = MAX(self->removal_risks[i] + missing, least);
  return self;
}

RiskModel *risk_model_new(const Case *test_case) { return top_up(risk_model_blank(test_case)); }

RiskModel *risk_model_move(const RiskModel *older, const Change *change, const Case *changed) {
  RiskModel *self = risk_model_blank(changed);
  for (guint file = 0; file < older->tokens->len; file++) {
    const Tokens *before = older->tokens->pdata[file], *after = self->tokens->pdata[file];
    for (guint i = 0; i < before->code->len; i++) {
      Range range = tokens_at(before, i)->range;
      if (change_move_range(change, file, &range))
        self->removal_risks[self->starts[file] + tokens_find(after, range.start)] =
            older->removal_risks[older->starts[file] + i];
    }
  }
  return top_up(self);
}

void risk_model_free(RiskModel *self) {
  g_ptr_array_unref(self->tokens);
  g_free(self->starts);
  g_free(self->removal_risks);
  g_free(self->weights);
  g_free(self);
}

GBytes *risk_model_encode(const RiskModel *self) {
  return g_bytes_new(self->removal_risks, self->count * sizeof *self->removal_risks);
}

void risk_model_decode(RiskModel *self, GBytes *bytes) {
  gsize size;
  const double *risks = g_bytes_get_data(bytes, &size);
  if (size != self->count * sizeof *risks) return;
  for (guint i = 0; i < self->count; i++)
    if (isnormal(risks[i]) && risks[i] > 0) self->removal_risks[i] = risks[i];
}

TokenSpan risk_model_span(const RiskModel *self, const Replacement *replacement) {
  const Tokens *tokens = self->tokens->pdata[replacement->file];
  guint start = self->starts[replacement->file];
  return (TokenSpan){start + tokens_find(tokens, replacement->range.start),
                     start + tokens_find(tokens, replacement->range.end)};
}
