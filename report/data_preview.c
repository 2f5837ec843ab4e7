#include "report/data_preview.h"

#include "oracle/launch/bind.h"

/* A run with other data counts as endless after so many times the goal's steps, and this many. */
enum { STEP_FACTOR = 4, LEAST_STEPS = 2000000 };

/* What a run shows. */
typedef struct {
  GString *findings;
  GString *values[2]; /* of the unoptimized PTX, and of the optimized if that is run */
} Observation;

struct DataPreview {
  Evaluation *evaluation;
  const PtxProgram *unoptimized;
  PtxProgram *optimized; /* or NULL */
  Observation original;
};

static void observation_clear(Observation *self) {
  g_string_free(self->findings, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS(self->values); i++) g_string_free(self->values[i], TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Observation, observation_clear)

static void append_element(GString *values, const Launch *launch, const Outcome *outcome,
                           guint allocation, guint64 index) {
  gsize size = launch_allocation(launch, allocation)->element->size;
  const char *bytes = g_bytes_get_region(outcome->memory->pdata[allocation], size, index * size, 1);
  if (bytes) g_string_append_len(values, bytes, (gssize)size);
}

static void run(const DataPreview *self, const Launch *launch, gboolean optimized,
                Observation *seen) {
  const Judgement *goal = self->evaluation->goal;
  PtxOptions options = {.guards = !optimized, .budget = LEAST_STEPS + STEP_FACTOR * goal->steps};
  g_autoptr(Outcome) outcome = ptx_run(optimized ? self->optimized : self->unoptimized, launch,
                                       &options, NULL, self->evaluation->cancellable);
  for (guint i = 0; i < outcome->findings->len; i++) {
    const Finding *finding = &g_array_index(outcome->findings, Finding, i);
    g_string_append_printf(seen->findings, "%d %u,", finding->verdict, finding->line);
  }
  g_string_append(seen->findings, outcome->memory ? "ended;" : "stopped;");
  if (!outcome->memory || !goal->difference) return;
  GString *values = seen->values[optimized];
  append_element(values, launch, outcome, goal->difference->allocation, goal->difference->index);
  for (guint i = 0; i < goal->discrepancy.pin_count; i++)
    append_element(values, launch, outcome, goal->difference->allocation,
                   goal->difference->index + goal->discrepancy.pins[i].offset);
}

static Observation observe(const DataPreview *self, const Launch *launch) {
  Observation seen = {g_string_new(NULL), {g_string_new(NULL), g_string_new(NULL)}};
  run(self, launch, FALSE, &seen);
  if (self->optimized) run(self, launch, TRUE, &seen);
  return seen;
}

DataPreview *data_preview_new(Evaluation *evaluation) {
  const Side *suspect = evaluation->toolchain->suspect;
  Verdict verdict = evaluation->goal->verdict;
  gboolean compares =
      suspect->kind != SIDE_CPU && !verdict_is_finding(verdict) && verdict != VERDICT_DIFFERS;
  if (compares) evaluation_start(evaluation, suspect);
  DataPreview self = {evaluation, .unoptimized = evaluation_unoptimized(evaluation)};
  if (!self.unoptimized) return NULL;
  const Module *module = compares ? evaluation_module(evaluation, suspect) : NULL;
  if (module && module->status == MODULE_COMPILED)
    self.optimized = ptx_program_new(module, evaluation->test_case->sources);
  self.original = observe(&self, evaluation->launch);
  return g_memdup2(&self, sizeof self);
}

void data_preview_free(DataPreview *self) {
  observation_clear(&self->original);
  g_clear_pointer(&self->optimized, ptx_program_free);
  g_free(self);
}

static gboolean differs(const Observation *seen) {
  return seen->values[1]->len && !g_string_equal(seen->values[0], seen->values[1]);
}

gboolean data_preview_sees_difference(const DataPreview *self) { return differs(&self->original); }

/* The results for a launch's types and expressions go by their places in its text, so a candidate
 * that has any is parsed again. */
static gboolean needs_own_results(const LaunchSyntax *syntax) {
  for (guint i = 0; i < syntax->values->len; i++)
    if (((const Value *)syntax->values->pdata[i])->type) return TRUE;
  return queries_ask_numbers(syntax);
}

gboolean data_preview_is_alike(const DataPreview *self, const Case *candidate, gboolean exactly) {
  const Evaluation *evaluation = self->evaluation;
  const Toolchain *toolchain = evaluation->toolchain;
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(candidate->launch, NULL);
  if (!syntax) return FALSE;
  g_autoptr(QueryResults) own = needs_own_results(syntax)
                                    ? queries_ask(toolchain->parser, candidate->sources, syntax,
                                                  evaluation->cancellable, NULL)
                                    : NULL;
  g_autoptr(Launch) launch = bind_launch(syntax, own ? own : evaluation->results, candidate->data,
                                         toolchain->settings->seed, NULL);
  if (!launch) return FALSE;
  g_auto(Observation) seen = observe(self, launch);
  const Observation *original = &self->original;
  return g_string_equal(seen.findings, original->findings) &&
         (exactly ? g_string_equal(seen.values[0], original->values[0]) &&
                        g_string_equal(seen.values[1], original->values[1])
                  : differs(&seen));
}
