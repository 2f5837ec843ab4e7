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
  if (trial->launch) trial_start(trial, lab->emulator);
  for (guint i = 0; trial->launch && i < G_N_ELEMENTS(sides); i++) {
    Side *side = sides[i];
    if (side->kind == SIDE_CPU || side->nvcc || !compiler_has_nvcc(side->compiler) ||
        trial_module(trial, side)->status != MODULE_REJECTED)
      continue;
    side->nvcc = side->fell_back = TRUE;
    cpu_side_follow_nvcc(lab->cpu);
    /* If nvcc rejects it too, its message is the one that users know. */
    if (trial_module(trial, side)->status == MODULE_REJECTED) return;
  }
}

/* Where neither guard can run the kernel, as with tensor cores, only the device is left to be the
 * default reference. Returns whether it now is. */
static gboolean refer_to_device(Lab *lab, const Judgement *judgement) {
  guint both = GAP_EMULATOR | GAP_HOST;
  if (!lab->device || lab->settings->reference || lab->reference->kind != SIDE_CPU ||
      judgement->verdict != VERDICT_INVALID || (judgement->gaps & both) != both)
    return FALSE;
  side_free(lab->reference);
  lab->reference = side_parse("gpu -G", NULL);
  lab->reference->compiler = lab->suspect->compiler;
  lab->reference->nvcc = lab->suspect->nvcc;
  lab->reference->fell_back = lab->suspect->fell_back;
  return TRUE;
}

static Judgement *examine(Oracle *oracle, const Case *input, GCancellable *cancellable,
                          GError **error) {
  Builtin *self = (Builtin *)oracle;
  gint64 start = g_get_monotonic_time();
  g_autoptr(Trial) trial = trial_new(self->lab, input, NULL, cancellable);
  choose_compilers(self->lab, trial);
  g_autoptr(Judgement) judgement = judge_timed(trial, start);
  if (!trial_succeeded(trial, error)) return NULL;
  if (refer_to_device(self->lab, judgement)) return examine(oracle, input, cancellable, error);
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

static gboolean try_candidate(const Builtin *self, const Case *candidate, const Judgement *goal,
                              gboolean eager, Answer *answer, Judgement **judgement,
                              GCancellable *cancellable, GError **error) {
  gint64 start = g_get_monotonic_time();
  g_autoptr(Trial) trial = trial_new(self->lab, candidate, goal, cancellable);
  trial->is_candidate = TRUE;
  *answer = ANSWER_VETOED;
  if (is_hopeless(self, trial)) return TRUE;
  if (eager && goal->verdict != VERDICT_COMPILER_CRASH) {
    if (!(goal->gaps & GAP_HOST)) trial_start(trial, self->lab->host);
    if (!verdict_is_finding(goal->verdict)) trial_start(trial, self->lab->suspect);
    trial_start(trial, self->lab->emulator);
  }
  g_autoptr(Judgement) own = judge_may_keep(trial) ? judge_timed(trial, start) : NULL;
  if (!trial_succeeded(trial, error)) return FALSE;
  *answer = trial_was_rejected(trial) ? ANSWER_INVALID : ANSWER_OTHER;
  if (own && judgement_keeps(own, goal)) {
    *answer = ANSWER_FAILS;
    *judgement = g_steal_pointer(&own);
  }
  return TRUE;
}

static gboolean test(Oracle *oracle, const Case *candidate, const Judgement *goal, Answer *answer,
                     Judgement **judgement, GCancellable *cancellable, GError **error) {
  return try_candidate((Builtin *)oracle, candidate, goal, FALSE, answer, judgement, cancellable,
                       error);
}

static gboolean confirm(Oracle *oracle, const Case *candidate, const Judgement *goal,
                        Answer *answer, Judgement **judgement, GCancellable *cancellable,
                        GError **error) {
  return try_candidate((Builtin *)oracle, candidate, goal, TRUE, answer, judgement, cancellable,
                       error);
}

static GArray *slice(Oracle *oracle, const Case *best, const Judgement *judgement,
                     GCancellable *cancellable) {
  return trial_slice(((Builtin *)oracle)->lab, best, judgement, cancellable);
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
  *self =
      (Builtin){{examine, test, admits, trace, slice, confirm, builtin_free, .parser = lab->parser},
                lab,
                NULL};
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
