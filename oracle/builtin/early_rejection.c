#include "oracle/builtin/early_rejection.h"

static gboolean are_same(const Evaluation *evaluation, const Outcome *one, const Outcome *other) {
  if (!one->memory || !other->memory) return FALSE;
  g_autoptr(Differences) differences = differences_new(
      evaluation->launch, one->memory, other->memory, evaluation->toolchain->settings->tolerance);
  g_autoptr(Difference) worst = differences_worst(differences);
  if (!worst)
    worst = printed_compare(&one->printed, &other->printed, 0,
                            evaluation->toolchain->settings->tolerance, NULL);
  return !worst;
}

static gboolean emulator_rejects(Evaluation *evaluation) {
  const Outcome *emulated = evaluation_outcome(evaluation, evaluation->toolchain->emulator);
  return outcome_verdicts(emulated) & ~evaluation->goal->findings ||
         (emulated->unsupported && !(evaluation->goal->gaps & GAP_EMULATOR));
}

/* One compile of the suspect gives both its PTX and its cubin. Most candidates are rejected by
 * comparing those two (for a fault of ptxas), or that PTX and the unoptimized PTX (for NVVM). */
static gboolean may_still_differ(Evaluation *evaluation) {
  const Toolchain *toolchain = evaluation->toolchain;
  const Judgement *goal = evaluation->goal;
  if (evaluation_module(evaluation, toolchain->suspect)->status != MODULE_COMPILED) return FALSE;
  const Outcome *optimized = evaluation_emulated(evaluation, toolchain->suspect);
  if (optimized->findings->len && !goal->findings &&
      (goal->difference || goal->stage != STAGE_NVVM))
    return FALSE;
  if (goal->stage == STAGE_PTXAS) {
    if ((!optimized->memory && !goal->findings) ||
        are_same(evaluation, optimized, evaluation_outcome(evaluation, toolchain->suspect)))
      return FALSE;
    evaluation_start(evaluation, toolchain->host);
    return !emulator_rejects(evaluation);
  }
  return !emulator_rejects(evaluation) &&
         !are_same(evaluation, optimized, evaluation_outcome(evaluation, toolchain->emulator));
}

gboolean evaluation_may_be_interesting(Evaluation *evaluation) {
  const Judgement *goal = evaluation->goal;
  if (goal->verdict == VERDICT_COMPILER_CRASH) return TRUE;
  if (goal->stage) return may_still_differ(evaluation);
  if (emulator_rejects(evaluation)) return FALSE;
  /* No other guard sees a race. */
  return goal->verdict != VERDICT_RACE ||
         outcome_find(evaluation_outcome(evaluation, evaluation->toolchain->emulator),
                      VERDICT_RACE);
}
