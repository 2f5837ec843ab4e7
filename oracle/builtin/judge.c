#include "oracle/builtin/judge.h"

#include "oracle/builtin/judge_reference.h"
#include "oracle/builtin/one_program.h"
#include "oracle/builtin/promises.h"
#include "oracle/builtin/side_difference.h"
#include "oracle/builtin/source_guards.h"
#include "oracle/builtin/unbound.h"

/* A device gives a thread 1,024 bytes of stack, unless the compiler can tell how much it needs. */
enum { DEEP_CALLS = 8 };

static void blame_thread(Judgement *judgement, const Evaluation *evaluation, guint64 thread) {
  judgement->thread = thread;
  if (thread != LAUNCH_NO_THREAD)
    judgement->thread_name = launch_describe_thread(evaluation->launch, thread);
}

static void copy_finding(Judgement *judgement, const Evaluation *evaluation,
                         const Finding *finding) {
  judgement->verdict = finding->verdict;
  judgement->message = g_strdup(finding->message);
  judgement->file = g_strdup(finding->file);
  judgement->line = finding->line;
  judgement->other_line = finding->other_line;
  blame_thread(judgement, evaluation, finding->thread);
}

static void add_gap(Judgement *judgement, Gap gap, const char *what, const char *why) {
  judgement->gaps |= gap;
  judgement_remark(judgement, "%s: %.*s", what, (int)strcspn(why, "\n"), why);
}

Judgement *judge_guards(Evaluation *evaluation) {
  const Toolchain *toolchain = evaluation->toolchain;
  const Outcome *emulated = evaluation_outcome(evaluation, toolchain->emulator);
  Judgement *judgement = judgement_new(VERDICT_AGREE);
  g_autoptr(Outcome) hosted = source_guards_run(evaluation, judgement);
  judgement->steps = emulated->memory ? evaluation_steps(evaluation, toolchain->emulator) : 0;

  /* If one guard reached the end, the other's hang only means that it was slow. */
  VerdictSet false_hang = emulated->memory || hosted->memory ? VERDICT_BIT(VERDICT_HANG) : 0;
  judgement->findings = (outcome_verdicts(emulated) | outcome_verdicts(hosted)) & ~false_hang;
  if (emulated->unsupported || !(emulated->memory || judgement->findings))
    add_gap(judgement, GAP_EMULATOR,
            "The emulator's guards (races, unset memory, bounds) were not applied in full",
            emulated->unsupported ? emulated->unsupported : "it did not finish");
  if (hosted->unsupported || !(hosted->memory || judgement->findings))
    add_gap(
        judgement, GAP_HOST,
        "The source's guards (undefined behavior of C++, local arrays) were not applied in full",
        hosted->unsupported ? hosted->unsupported : "it ran out of time");

  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    if (!(judgement->findings & VERDICT_BIT(verdict))) continue;
    const Finding *finding = outcome_find(emulated, verdict),
                  *other = outcome_find(hosted, verdict);
    if (!finding || (!finding->line && other && other->line)) finding = other;
    if (toolchain->settings->ignored & VERDICT_BIT(verdict))
      add_gap(judgement, GAP_IGNORED, "A finding is ignored", verdict_name(verdict));
    else if (judgement->verdict == VERDICT_AGREE)
      copy_finding(judgement, evaluation, finding);
  }
  return judgement;
}

/* The default reference is the cpu side, and the emulator for what that cannot build. */
static const Side *reference_of(Evaluation *evaluation) {
  const Toolchain *toolchain = evaluation->toolchain;
  gboolean replaced = !toolchain->settings->reference &&
                      !evaluation_outcome(evaluation, toolchain->reference)->memory;
  return replaced ? toolchain->emulator : toolchain->reference;
}

/* NVVM is at fault if the optimized PTX is already wrong in the emulator, and else ptxas. */
static Stage find_stage(Evaluation *evaluation, const Outcome *expected) {
  const Side *suspect = evaluation->toolchain->suspect;
  if (suspect->kind != SIDE_GPU) return suspect->kind == SIDE_PTX ? STAGE_NVVM : STAGE_UNKNOWN;
  const Outcome *optimized = evaluation_emulated(evaluation, suspect);
  if (optimized->findings->len) return STAGE_NVVM;
  if (!optimized->memory) return STAGE_UNKNOWN;
  g_autoptr(Difference) difference = side_difference_find(evaluation, expected, optimized);
  return difference && difference->kind == DIFFERENCE_REAL ? STAGE_NVVM : STAGE_PTXAS;
}

static void set_cannot_run(Judgement *judgement, const Side *side, const Outcome *outcome) {
  judgement->verdict = VERDICT_INVALID;
  const char *why = outcome->unsupported ? outcome->unsupported : "it does not reach the end";
  if (!outcome->unsupported && outcome->findings->len)
    why = g_array_index(outcome->findings, Finding, outcome->findings->len - 1).message;
  judgement->message = g_strdup_printf("the side '%s' cannot run this: %s", side->text, why);
}

/* Code that hangs in the emulator is never run on the device. */
static const Outcome *run_suspect(Evaluation *evaluation) {
  const Side *suspect = evaluation->toolchain->suspect;
  if (suspect->kind == SIDE_GPU &&
      evaluation_outcome(evaluation, evaluation->toolchain->emulator)->memory &&
      outcome_find(evaluation_emulated(evaluation, suspect), VERDICT_HANG))
    return evaluation_emulated(evaluation, suspect);
  return evaluation_outcome(evaluation, suspect);
}

static void blame_writer(Evaluation *evaluation, Judgement *judgement) {
  const GPtrArray *writers =
      evaluation_outcome(evaluation, evaluation->toolchain->emulator)->writers;
  const Difference *difference = judgement->difference;
  if (!writers || difference_is_printed(difference)) return;
  const GArray *threads = writers->pdata[difference->allocation];
  blame_thread(judgement, evaluation, g_array_index(threads, guint64, difference->index));
}

static void add_doubts(Evaluation *evaluation, Judgement *judgement) {
  const Toolchain *toolchain = evaluation->toolchain;
  const Side *sides[] = {toolchain->emulator, toolchain->host, toolchain->suspect};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++) {
    const GArray *doubts = (sides[i]->kind == SIDE_CPU ? evaluation_outcome
                                                       : evaluation_emulated)(evaluation, sides[i])
                               ->doubts;
    for (guint j = 0; j < doubts->len; j++) {
      g_autofree char *doubt = doubt_describe(&g_array_index(doubts, Doubt, j));
      add_gap(judgement, GAP_DOUBT, "The kernel relies on what CUDA does not promise", doubt);
    }
  }
}

static gboolean is_wrong(Evaluation *evaluation, Evaluation *rebuilt, const Side *side) {
  const Outcome *actual = evaluation_outcome(rebuilt, side);
  if (!actual->memory) return actual->findings->len && !actual->unsupported;
  const Outcome *expected = evaluation_outcome(evaluation, reference_of(evaluation));
  g_autoptr(Difference) difference = side_difference_find(evaluation, expected, actual);
  g_autoptr(Difference) behind_order =
      difference && difference->kind == DIFFERENCE_ORDER
          ? side_difference_in_fixed_order(evaluation, rebuilt, side)
          : NULL;
  return behind_order || (difference && difference->kind == DIFFERENCE_REAL);
}

/* Blame needs a control: the same compiler's unoptimized code must be right on the same device. */
static void run_control(Evaluation *evaluation, Judgement *judgement, const Outcome *expected) {
  Side control = *evaluation->toolchain->emulator;
  guint depth = evaluation_outcome(evaluation, &control)->call_depth;
  control.kind = SIDE_GPU;
  const Outcome *outcome = evaluation_outcome(evaluation, &control);
  g_autoptr(Difference) difference =
      outcome->memory ? side_difference_find(evaluation, expected, outcome) : NULL;
  if (outcome->memory && (!difference || difference->kind != DIFFERENCE_REAL)) return;
  if (outcome_find(outcome, VERDICT_DEVICE_FAULT) && depth >= DEEP_CALLS) {
    judgement->verdict = VERDICT_DEVICE_FAULT;
    g_clear_pointer(&judgement->difference, difference_free);
    g_free(judgement->message);
    judgement->message =
        g_strdup_printf("overflows its stack on the device, with calls nested %u deep; "
                        "cudaDeviceSetLimit(cudaLimitStackSize, ...) gives it more",
                        depth);
    return;
  }
  add_gap(judgement, GAP_CONTROL,
          "Unoptimized code does not give the expected result on the device either",
          outcome->memory        ? "it differs too"
          : outcome->unsupported ? outcome->unsupported
                                 : "it does not end well");
}

/* Where the order of threads would explain the sides' difference, the emulator's own order may
 * still show one that it does not. Returns whether it did. */
static gboolean find_difference_behind_order(Evaluation *evaluation, Judgement *judgement) {
  Difference *difference =
      side_difference_in_fixed_order(evaluation, evaluation, evaluation->toolchain->suspect);
  if (!difference) return FALSE;
  difference_free(judgement->difference);
  judgement->difference = difference;
  g_free(judgement->reference);
  judgement->reference = g_strdup(evaluation->toolchain->emulator->text);
  judgement_remark(judgement,
                   "The results depend on the order of threads, so these values are those of the "
                   "emulator, which gives both builds the same order.");
  return TRUE;
}

static void compare_sides(Evaluation *evaluation, Judgement *judgement) {
  const Toolchain *toolchain = evaluation->toolchain;
  const Side *reference = reference_of(evaluation);
  const Outcome *expected = evaluation_outcome(evaluation, reference);
  judgement->reference = g_strdup(reference->text);
  if (!expected->memory) {
    set_cannot_run(judgement, reference, expected);
    return;
  }
  const Outcome *actual = run_suspect(evaluation);
  gboolean is_behind_order = FALSE;
  if (actual->memory) {
    judgement->difference = side_difference_find(evaluation, expected, actual);
    /* ptxas fuses on its own, so an emulated suspect that agrees is tried that way too. */
    g_autoptr(Outcome) fused = !judgement->difference && toolchain->suspect->kind == SIDE_PTX
                                   ? evaluation_variant(evaluation, toolchain->suspect, 1)
                                   : NULL;
    if (fused && fused->memory)
      judgement->difference = side_difference_find(evaluation, expected, fused);
    if (!judgement->difference) return;
    is_behind_order = judgement->difference->kind == DIFFERENCE_ORDER &&
                      find_difference_behind_order(evaluation, judgement);
    blame_writer(evaluation, judgement);
  } else if (toolchain->suspect->kind == SIDE_PTX && outcome_find(actual, VERDICT_HANG) &&
             judgement->gaps & GAP_EMULATOR) {
    judgement->message = g_strdup("the kernel ends, but takes too long for the emulator");
    return;
  } else if (actual->findings->len && !actual->unsupported) {
    const Finding *finding = &g_array_index(actual->findings, Finding, 0);
    judgement->message = g_strdup_printf("only the suspect %s", finding->message);
    blame_thread(judgement, evaluation, finding->thread);
  } else {
    set_cannot_run(judgement, toolchain->suspect, actual);
    return;
  }

  DifferenceKind kind = judgement->difference ? judgement->difference->kind : DIFFERENCE_REAL;
  g_autofree char *cause = kind == DIFFERENCE_ORDER || kind == DIFFERENCE_UNDECIDED
                               ? side_difference_name_cause(evaluation, judgement->difference)
                               : NULL;
  if (kind == DIFFERENCE_ORDER) judgement_remark(judgement, "The value depends on %s.", cause);
  if (kind == DIFFERENCE_UNDECIDED)
    add_gap(judgement, GAP_FREEDOM, "The value depends on what CUDA leaves open", cause);
  if (kind > DIFFERENCE_ORDER) add_doubts(evaluation, judgement);
  g_autofree char *unlike = one_program_doubt(toolchain, evaluation->test_case->sources);
  if (unlike)
    add_gap(judgement, GAP_PROGRAMS, "The sides may compile different code", unlike);
  else if (kind == DIFFERENCE_DISPUTED)
    add_gap(judgement, GAP_REFERENCES, "The reference differs from the unoptimized device code too",
            "the result may depend on addresses or on the order of evaluation");
  if (kind == DIFFERENCE_REAL && !judgement->gaps && !is_behind_order &&
      evaluation_has_control(evaluation))
    run_control(evaluation, judgement, expected);
  if (judgement->verdict == VERDICT_DEVICE_FAULT) return;
  g_autofree char *promise = kind == DIFFERENCE_REAL && !judgement->gaps
                                 ? promises_withhold_blame(evaluation, is_wrong)
                                 : NULL;
  if (promise)
    add_gap(judgement, GAP_PROMISE, "The code may break a promise to the compiler", promise);
  judgement->verdict = kind == DIFFERENCE_ROUNDING ? VERDICT_ROUNDING
                       : kind == DIFFERENCE_ORDER  ? VERDICT_ORDER_DEPENDENT
                       : judgement->gaps           ? VERDICT_MISMATCH
                                                   : VERDICT_WRONG_RESULT;
  if (kind == DIFFERENCE_REAL && !unlike)
    judgement->stage = is_behind_order ? STAGE_NVVM : find_stage(evaluation, expected);
}

static void suggest_ignoring(Evaluation *evaluation, Judgement *judgement) {
  if (judgement->findings & (VERDICT_BIT(VERDICT_HANG) | VERDICT_BIT(VERDICT_DEVICE_FAULT))) return;
  g_autoptr(Judgement) compared = judgement_new(VERDICT_AGREE);
  compared->gaps = GAP_IGNORED;
  compare_sides(evaluation, compared);
  if (compared->difference && compared->verdict != VERDICT_ORDER_DEPENDENT)
    judgement_remark(judgement,
                     "The sides also differ, in %s. To reduce that instead, add --ignore %s.",
                     compared->difference->buffer, verdict_name(judgement->verdict));
}

static Judgement *judge_compilation(Evaluation *evaluation) {
  const Side *sides[] = {evaluation->toolchain->suspect, evaluation->toolchain->reference};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++) {
    if (sides[i]->kind == SIDE_CPU) continue;
    const Module *module = evaluation_module(evaluation, sides[i]);
    if (module->status == MODULE_COMPILED) continue;
    Judgement *judgement =
        judgement_new(module->status == MODULE_CRASHED ? VERDICT_COMPILER_CRASH : VERDICT_INVALID);
    judgement->message = g_strdup(module->log);
    return judgement;
  }
  return NULL;
}

/* The input's kernel did what its source says, so a candidate needs no side but the guards. The cpu
 * side comes last, since only the interesting candidates get that far. */
static Judgement *judge_candidate_for_differs(Evaluation *evaluation) {
  Judgement *judgement = judgement_new(VERDICT_AGREE);
  judge_reference(evaluation, judgement);
  if (judgement->verdict != VERDICT_DIFFERS) return judgement;
  g_autoptr(Judgement) guarded = judge_guards(evaluation);
  judgement->findings = guarded->findings;
  judgement->gaps = guarded->gaps;
  judgement->risks = guarded->risks;
  judgement->steps = guarded->steps;
  return judgement;
}

/* One thread has no order, so alone it may show a fault that only the device has. Returns NULL if
 * it does not. */
static Judgement *judge_one_thread(Evaluation *evaluation) {
  if (evaluation->toolchain->suspect->kind != SIDE_GPU || launch_threads(evaluation->launch) == 1)
    return NULL;
  g_autoptr(Evaluation) alone = evaluation_new(evaluation->toolchain, evaluation->test_case,
                                               evaluation->goal, evaluation->cancellable);
  if (!alone->launch) return NULL;
  alone->is_candidate = evaluation->is_candidate;
  for (guint i = 0; i < G_N_ELEMENTS(alone->launch->grid); i++)
    alone->launch->grid[i] = alone->launch->block[i] = 1;
  g_autoptr(Judgement) judgement = judge_guards(alone);
  if (judgement->verdict == VERDICT_AGREE) compare_sides(alone, judgement);
  if (!evaluation_succeeded(alone, evaluation->error ? NULL : &evaluation->error) ||
      judgement->verdict != VERDICT_WRONG_RESULT)
    return NULL;
  judgement->steps = evaluation_steps(evaluation, evaluation->toolchain->emulator);
  judgement_remark(judgement,
                   "The results depend on the order of threads, so this is one thread, run alone.");
  return g_steal_pointer(&judgement);
}

Judgement *judge_fully(Evaluation *evaluation) {
  if (!evaluation->launch) return judge_unbound(evaluation);
  /* Only the guards give findings, so a candidate for one is not compiled for the sides. */
  if (evaluation->goal && judgement_needs_only_guards(evaluation->goal))
    return judge_guards(evaluation);
  if (evaluation->goal && evaluation->goal->verdict == VERDICT_DIFFERS)
    return judge_candidate_for_differs(evaluation);
  Judgement *judgement = judge_compilation(evaluation);
  if (judgement) return judgement;
  judgement = judge_guards(evaluation);
  if (judgement->verdict == VERDICT_AGREE)
    compare_sides(evaluation, judgement);
  else if (!evaluation->goal)
    suggest_ignoring(evaluation, judgement);
  gboolean may_blame =
      !judgement->gaps && (!evaluation->goal || evaluation->goal->stage == STAGE_PTXAS);
  Judgement *alone = judgement->verdict == VERDICT_ORDER_DEPENDENT && may_blame
                         ? judge_one_thread(evaluation)
                         : NULL;
  if (alone) return judgement_unref(judgement), alone;
  if (verdict_follows_source(judgement->verdict) && !evaluation->goal &&
      launch_syntax_has_reference(evaluation->syntax))
    judge_reference(evaluation, judgement);
  /* Without a GPU, nothing can run what the emulator cannot. */
  gboolean cannot_run = judgement->verdict == VERDICT_INVALID && evaluation->toolchain->no_device &&
                        evaluation_outcome(evaluation, evaluation->toolchain->suspect)->unsupported;
  if ((judgement->verdict == VERDICT_AGREE || cannot_run) && judgement->gaps & GAP_EMULATOR)
    judgement->verdict = VERDICT_UNCHECKED;
  return judgement;
}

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

gboolean judge_may_be_interesting(Evaluation *evaluation) {
  const Judgement *goal = evaluation->goal;
  if (goal->verdict == VERDICT_COMPILER_CRASH) return TRUE;
  if (goal->stage) return may_still_differ(evaluation);
  if (emulator_rejects(evaluation)) return FALSE;
  /* No other guard sees a race. */
  return goal->verdict != VERDICT_RACE ||
         outcome_find(evaluation_outcome(evaluation, evaluation->toolchain->emulator),
                      VERDICT_RACE);
}
