#include "oracle/builtin/builtin.h"

#include "oracle/builtin/judge.h"
#include "oracle/builtin/judge_reference.h"
#include "oracle/launch/queries.h"
#include "oracle/precheck/clang_precheck.h"

typedef struct {
  Oracle oracle;
  Toolchain *toolchain;
  ClangPrecheck *precheck;
  char *signature; /* of the input's kernel, if the launch is fixed; else NULL */
} BuiltinOracle;

static Judgement *judge_timed(Evaluation *evaluation, gint64 start) {
  Judgement *judgement = judge_fully(evaluation);
  judgement->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  return judgement;
}

/* NVRTC knows no host code and no standard library. Where it rejects the input, nvcc takes over. */
static void choose_compilers(Toolchain *toolchain, Evaluation *evaluation) {
  Side *sides[] = {toolchain->suspect, toolchain->reference, toolchain->emulator};
  if (evaluation->launch && launch_syntax_has_reference(evaluation->syntax)) {
    toolchain->hides_host_code = TRUE;
    cpu_side_follow_nvcc(toolchain->cpu);
  }
  if (evaluation->launch) evaluation_start(evaluation, toolchain->emulator);
  for (guint i = 0; evaluation->launch && i < G_N_ELEMENTS(sides); i++) {
    Side *side = sides[i];
    if (side->kind == SIDE_CPU || side->nvcc || !compiler_has_nvcc(side->compiler) ||
        evaluation_module(evaluation, side)->status != MODULE_REJECTED)
      continue;
    side->nvcc = side->fell_back = TRUE;
    cpu_side_follow_nvcc(toolchain->cpu);
    /* If nvcc rejects it too, its message is the one that users know. */
    if (evaluation_module(evaluation, side)->status == MODULE_REJECTED) return;
  }
}

/* Where neither guard can run the kernel, as with tensor cores, the default reference becomes `gpu
 * -G`. Returns whether it changed. */
static gboolean fall_back_to_device_reference(Toolchain *toolchain, const Judgement *judgement) {
  guint both = GAP_EMULATOR | GAP_HOST;
  if (!toolchain->device || toolchain->settings->reference ||
      toolchain->reference->kind != SIDE_CPU || judgement->verdict != VERDICT_INVALID ||
      (judgement->gaps & both) != both)
    return FALSE;
  side_free(toolchain->reference);
  toolchain->reference = side_parse("gpu -G", NULL);
  toolchain->reference->compiler = toolchain->suspect->compiler;
  toolchain->reference->nvcc = toolchain->suspect->nvcc;
  toolchain->reference->fell_back = toolchain->suspect->fell_back;
  return TRUE;
}

/* What a program that launches the kernel relies on: its symbol, and the types of its parameters.
 */
static char *describe_signature(const Evaluation *evaluation) {
  g_autoptr(QueryResults) results = query_results_new(evaluation->syntax, evaluation->unit);
  CXCursor kernel = query_results_kernel(results);
  if (clang_Cursor_isNull(kernel)) return NULL;
  g_autofree char *symbol = unit_take_string(clang_Cursor_getMangling(kernel));
  g_autofree char *type =
      unit_take_string(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(kernel))));
  return g_strconcat(symbol, " ", type, NULL);
}

static Judgement *examine(Oracle *oracle, const Case *input, GCancellable *cancellable,
                          GError **error) {
  BuiltinOracle *self = (BuiltinOracle *)oracle;
  gint64 start = g_get_monotonic_time();
  g_autoptr(Evaluation) evaluation = evaluation_new(self->toolchain, input, NULL, cancellable);
  choose_compilers(self->toolchain, evaluation);
  g_autoptr(Judgement) judgement = judge_timed(evaluation, start);
  if (!evaluation_succeeded(evaluation, error)) return NULL;
  if (fall_back_to_device_reference(self->toolchain, judgement))
    return examine(oracle, input, cancellable, error);
  g_clear_pointer(&self->precheck, clang_precheck_free);
  if (evaluation->unit) self->precheck = clang_precheck_new(evaluation->unit);
  if (oracle->launch_is_fixed && evaluation->launch && !self->signature)
    self->signature = describe_signature(evaluation);
  if (self->toolchain->no_device && judgement->verdict != VERDICT_INVALID)
    judgement_remark(
        judgement,
        "There is no GPU here (%s), so the suspect is the optimized PTX in the emulator. "
        "ptxas and the hardware went untested.",
        self->toolchain->no_device);
  return g_steal_pointer(&judgement);
}

/* New warnings are allowed if the goal has a finding, since libclang can often see the smallest
 * form of one. */
static gboolean fails_precheck(const BuiltinOracle *self, const Evaluation *evaluation) {
  if (!evaluation->launch || !judge_reference_admits(evaluation)) return TRUE;
  g_autofree char *signature = self->signature ? describe_signature(evaluation) : NULL;
  return g_strcmp0(signature, self->signature) != 0 ||
         clang_precheck_rejects(self->precheck, evaluation->unit, !evaluation->goal->findings);
}

static gboolean admits(Oracle *oracle, const Case *candidate, const Judgement *goal) {
  const BuiltinOracle *self = (BuiltinOracle *)oracle;
  g_autoptr(Evaluation) evaluation = evaluation_new(self->toolchain, candidate, goal, NULL);
  return !fails_precheck(self, evaluation);
}

static gboolean try_candidate(const BuiltinOracle *self, const Case *candidate,
                              const Judgement *goal, gboolean eager, Answer *answer,
                              Judgement **judgement, GCancellable *cancellable, GError **error) {
  gint64 start = g_get_monotonic_time();
  g_autoptr(Evaluation) evaluation = evaluation_new(self->toolchain, candidate, goal, cancellable);
  evaluation->is_candidate = TRUE;
  *answer = ANSWER_PRECHECK_REJECTED;
  if (fails_precheck(self, evaluation)) return TRUE;
  if (eager && goal->verdict != VERDICT_COMPILER_CRASH) {
    if (!(goal->risks & RISK_NO_CPU_SIDE)) evaluation_start(evaluation, self->toolchain->host);
    if (!verdict_is_finding(goal->verdict) && goal->verdict != VERDICT_DIFFERS)
      evaluation_start(evaluation, self->toolchain->suspect);
    evaluation_start(evaluation, self->toolchain->emulator);
  }
  g_autoptr(Judgement) own =
      judge_may_be_interesting(evaluation) ? judge_timed(evaluation, start) : NULL;
  if (!evaluation_succeeded(evaluation, error)) return FALSE;
  *answer = evaluation_was_rejected(evaluation) ? ANSWER_INVALID : ANSWER_UNINTERESTING;
  if (own && judgement_keeps(own, goal)) {
    *answer = ANSWER_INTERESTING;
    *judgement = g_steal_pointer(&own);
  }
  return TRUE;
}

static gboolean test(Oracle *oracle, const Case *candidate, const Judgement *goal, Answer *answer,
                     Judgement **judgement, GCancellable *cancellable, GError **error) {
  return try_candidate((BuiltinOracle *)oracle, candidate, goal, FALSE, answer, judgement,
                       cancellable, error);
}

static gboolean confirm(Oracle *oracle, const Case *candidate, const Judgement *goal,
                        Answer *answer, Judgement **judgement, GCancellable *cancellable,
                        GError **error) {
  return try_candidate((BuiltinOracle *)oracle, candidate, goal, TRUE, answer, judgement,
                       cancellable, error);
}

static GArray *slice(Oracle *oracle, const Case *best, const Judgement *judgement,
                     GCancellable *cancellable) {
  return evaluation_slice(((BuiltinOracle *)oracle)->toolchain, best, judgement, cancellable);
}

static GBytes *trace(Oracle *oracle, const Case *best, const Judgement *judgement,
                     const GArray *probes, GCancellable *cancellable) {
  return evaluation_trace(((BuiltinOracle *)oracle)->toolchain, best, judgement->thread, probes,
                          cancellable);
}

static void builtin_oracle_free(Oracle *oracle) {
  g_clear_pointer(&((BuiltinOracle *)oracle)->precheck, clang_precheck_free);
  g_free(((BuiltinOracle *)oracle)->signature);
  g_free(oracle);
}

Oracle *builtin_oracle_new(Toolchain *toolchain) {
  BuiltinOracle *self = g_new(BuiltinOracle, 1);
  *self = (BuiltinOracle){{examine, test, admits, trace, slice, confirm, builtin_oracle_free,
                           .parser = toolchain->parser,
                           .launch_is_fixed = toolchain->settings->launch_is_fixed},
                          .toolchain = toolchain};
  return &self->oracle;
}

Case *builtin_detach_launch(const Toolchain *toolchain, Case *input) {
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(input->launch, NULL);
  if (!syntax || !queries_ask_numbers(syntax)) return case_ref(input);
  g_autofree char *epilogue = queries_epilogue(syntax);
  g_autoptr(Unit) unit = unit_parse(toolchain->parser, input->sources, epilogue);
  if (!unit) return case_ref(input);
  g_autoptr(QueryResults) answers = query_results_new(syntax, unit);
  g_autoptr(Source) launch = query_results_literal_launch(answers);
  return case_new(input->sources, launch, input->data);
}
