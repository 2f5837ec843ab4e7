#include "oracle/builtin.h"

#include "oracle/judge.h"
#include "oracle/queries.h"
#include "oracle/veto.h"

typedef struct {
  Oracle oracle;
  Lab *lab;
  Veto *veto;
} Builtin;

static Judgement *judge_timed(Trial *trial, gint64 start) {
  Judgement *judgement = judge_fully(trial);
  judgement->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  return judgement;
}

/* NVRTC knows no host code and no standard library. Where it rejects the input, nvcc takes over. */
static void choose_compilers(Lab *lab, Trial *trial) {
  Side *sides[] = {lab->suspect, lab->reference, lab->emulator};
  for (guint i = 0; trial->launch && i < G_N_ELEMENTS(sides); i++) {
    Side *side = sides[i];
    if (side->kind == SIDE_CPU || side->nvcc || !compiler_has_nvcc(side->compiler) ||
        trial_module(trial, side)->status != MODULE_REJECTED)
      continue;
    side->nvcc = TRUE;
    /* If nvcc rejects it too, its message is the one that users know. */
    if (trial_module(trial, side)->status == MODULE_REJECTED) return;
  }
}

static Judgement *examine(Oracle *oracle, const Case *input, GCancellable *cancellable,
                          GError **error) {
  Builtin *self = (Builtin *)oracle;
  gint64 start = g_get_monotonic_time();
  g_autoptr(Trial) trial = trial_new(self->lab, input, NULL, cancellable);
  choose_compilers(self->lab, trial);
  g_autoptr(Judgement) judgement = judge_timed(trial, start);
  if (!trial_succeeded(trial, error)) return NULL;
  g_clear_pointer(&self->veto, veto_free);
  if (trial->unit) self->veto = veto_new(trial->unit);
  if (self->lab->no_device && judgement->verdict != VERDICT_INVALID)
    judgement_remark(
        judgement,
        "There is no GPU here (%s), so the suspect is the optimized PTX in the emulator. "
        "ptxas and the hardware went untested.",
        self->lab->no_device);
  return g_steal_pointer(&judgement);
}

/* The smallest form of a finding is often one that libclang can see, so then it may warn. */
static gboolean is_hopeless(const Builtin *self, const Trial *trial) {
  return !trial->launch || veto_applies(self->veto, trial->unit, !trial->goal->findings);
}

static gboolean admits(Oracle *oracle, const Case *candidate, const Judgement *goal) {
  const Builtin *self = (Builtin *)oracle;
  g_autoptr(Trial) trial = trial_new(self->lab, candidate, goal, NULL);
  return !is_hopeless(self, trial);
}

static gboolean test(Oracle *oracle, const Case *candidate, const Judgement *goal, Answer *answer,
                     Judgement **judgement, GCancellable *cancellable, GError **error) {
  const Builtin *self = (Builtin *)oracle;
  gint64 start = g_get_monotonic_time();
  g_autoptr(Trial) trial = trial_new(self->lab, candidate, goal, cancellable);
  *answer = ANSWER_VETOED;
  if (is_hopeless(self, trial)) return TRUE;

  g_autoptr(Judgement) own = judge_may_keep(trial) ? judge_timed(trial, start) : NULL;
  if (!trial_succeeded(trial, error)) return FALSE;
  *answer = trial_was_rejected(trial) ? ANSWER_INVALID : ANSWER_OTHER;
  if (own && judgement_keeps(own, goal)) {
    *answer = ANSWER_FAILS;
    *judgement = g_steal_pointer(&own);
  }
  return TRUE;
}

static GBytes *trace(Oracle *oracle, const Case *best, const Judgement *judgement,
                     const GArray *probes, GCancellable *cancellable) {
  return trial_trace(((Builtin *)oracle)->lab, best, judgement->thread, probes, cancellable);
}

static void builtin_free(Oracle *oracle) {
  g_clear_pointer(&((Builtin *)oracle)->veto, veto_free);
  g_free(oracle);
}

Oracle *builtin_oracle_new(Lab *lab) {
  Builtin *self = g_new(Builtin, 1);
  *self = (Builtin){{examine, test, admits, trace, builtin_free, lab->parser}, lab, NULL};
  return &self->oracle;
}

Case *builtin_detach_launch(const Lab *lab, Case *input) {
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(input->launch, NULL);
  if (!syntax || !queries_ask_numbers(syntax)) return case_ref(input);
  g_autofree char *epilogue = queries_epilogue(syntax);
  g_autoptr(Unit) unit = unit_parse(lab->parser, input->sources, epilogue);
  if (!unit) return case_ref(input);
  g_autoptr(Answers) answers = answers_new(syntax, unit);
  g_autoptr(Source) launch = answers_literal_launch(answers);
  return case_new(input->sources, launch, input->data);
}
