#include "oracle/judge.h"

#include "oracle/veto.h"

static void blame_thread(Judgement *judgement, const Trial *trial, guint64 thread) {
  judgement->thread = thread;
  if (thread != LAUNCH_NO_THREAD)
    judgement->thread_name = launch_describe_thread(trial->launch, thread);
}

static void adopt(Judgement *judgement, const Trial *trial, const Finding *finding) {
  judgement->verdict = finding->verdict;
  judgement->message = g_strdup(finding->message);
  judgement->file = g_strdup(finding->file);
  judgement->line = finding->line;
  judgement->other_line = finding->other_line;
  blame_thread(judgement, trial, finding->thread);
}

static void add_gap(Judgement *judgement, Gap gap, const char *what, const char *why) {
  judgement->gaps |= gap;
  judgement_remark(judgement, "%s: %.*s", what, (int)strcspn(why, "\n"), why);
}

Judgement *judge_guards(Trial *trial) {
  const Lab *lab = trial->lab;
  const Outcome *emulated = trial_outcome(trial, lab->emulator);
  /* A finding that the emulator made alone needs no second try at what the host could not build. */
  const Judgement *goal = trial->goal;
  gboolean futile = goal && verdict_is_finding(goal->verdict) && goal->gaps & GAP_HOST;
  g_autoptr(Outcome) skipped =
      futile ? outcome_new_unsupported("it could not run the input") : NULL;
  const Outcome *hosted = futile ? skipped : trial_outcome(trial, lab->host);
  Judgement *judgement = judgement_new(VERDICT_AGREE);
  judgement->steps = emulated->memory ? trial_steps(trial, lab->emulator) : 0;

  /* Where one guard reached the end, the other was only slow. */
  VerdictSet doubted = emulated->memory || hosted->memory ? VERDICT_BIT(VERDICT_HANG) : 0;
  judgement->findings = (outcome_verdicts(emulated) | outcome_verdicts(hosted)) & ~doubted;
  if (emulated->unsupported || !(emulated->memory || judgement->findings))
    add_gap(judgement, GAP_EMULATOR,
            "The emulator's guards (races, unset memory, bounds) were not applied in full",
            emulated->unsupported ? emulated->unsupported : "it did not finish");
  if (hosted->unsupported || !(hosted->memory || judgement->findings))
    add_gap(
        judgement, GAP_HOST,
        "The cpu side's guards (undefined behavior of C++, local arrays) were not applied in full",
        hosted->unsupported ? hosted->unsupported : "it ran out of time");

  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    if (!(judgement->findings & VERDICT_BIT(verdict))) continue;
    const Finding *finding = outcome_find(emulated, verdict),
                  *other = outcome_find(hosted, verdict);
    if (!finding || (!finding->line && other && other->line)) finding = other;
    if (lab->settings->ignored & VERDICT_BIT(verdict))
      add_gap(judgement, GAP_IGNORED, "A finding is ignored", verdict_name(verdict));
    else if (judgement->verdict == VERDICT_AGREE)
      adopt(judgement, trial, finding);
  }
  return judgement;
}

/* The default reference is the cpu side, and the emulator for what that cannot build. */
static const Side *reference_of(Trial *trial) {
  const Lab *lab = trial->lab;
  gboolean replaced = !lab->settings->reference && !trial_outcome(trial, lab->reference)->memory;
  return replaced ? lab->emulator : lab->reference;
}

static gboolean is_settled(const Differences *differences) {
  g_autoptr(Difference) worst = differences_worst(differences);
  return !worst || worst->kind == DIFFERENCE_ROUNDING;
}

static void add_evaluations(Trial *trial, const Side *side, guint first, Differences *differences) {
  for (guint variant = first; variant < EVALUATIONS && !is_settled(differences); variant++) {
    g_autoptr(Outcome) outcome = trial_variant(trial, side, variant);
    if (!outcome) return;
    if (outcome->memory) differences_add_evaluation(differences, outcome->memory);
  }
}

/* The unoptimized code, with the liberties that a side's flags allow its floating point. */
static void add_loose_evaluations(Trial *trial, const Side *side, Differences *differences) {
  g_auto(GStrv) math = side_math_flags(side);
  if (!math[0]) return;
  Side loose = *trial->lab->emulator;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)loose.flags);
  g_strv_builder_addv(builder, (const char **)math);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  loose.flags = flags;
  add_evaluations(trial, &loose, 0, differences);
}

/* The worst difference between two finished runs, once rounding has had its say; or NULL. */
static Difference *weigh(Trial *trial, const Outcome *expected, const Outcome *actual) {
  const Lab *lab = trial->lab;
  g_autoptr(Differences) differences =
      differences_new(trial->launch, expected->memory, actual->memory, lab->settings->tolerance);
  const Outcome *emulated = trial_outcome(trial, lab->emulator);
  if (emulated->memory) {
    differences_add_evaluation(differences, emulated->memory);
    add_evaluations(trial, lab->emulator, 1, differences);
    add_loose_evaluations(trial, lab->suspect, differences);
    add_loose_evaluations(trial, lab->reference, differences);
  }
  return differences_worst(differences);
}

/* If the optimized PTX is wrong already, NVVM made it so. */
static Stage find_stage(Trial *trial, const Outcome *expected) {
  const Side *suspect = trial->lab->suspect;
  if (suspect->kind != SIDE_GPU) return suspect->kind == SIDE_PTX ? STAGE_NVVM : STAGE_UNKNOWN;
  const Outcome *optimized = trial_emulated(trial, suspect);
  if (optimized->findings->len) return STAGE_NVVM;
  if (!optimized->memory) return STAGE_UNKNOWN;
  g_autoptr(Difference) difference = weigh(trial, expected, optimized);
  return difference && difference->kind == DIFFERENCE_REAL ? STAGE_NVVM : STAGE_PTXAS;
}

static void refuse(Judgement *judgement, const Side *side, const Outcome *outcome) {
  judgement->verdict = VERDICT_INVALID;
  const char *why = outcome->unsupported ? outcome->unsupported : "it does not reach the end";
  if (!outcome->unsupported && outcome->findings->len)
    why = g_array_index(outcome->findings, Finding, outcome->findings->len - 1).message;
  judgement->message = g_strdup_printf("the side '%s' cannot run this: %s", side->text, why);
}

/* Code that was seen not to end never reaches the device. */
static const Outcome *run_suspect(Trial *trial) {
  const Side *suspect = trial->lab->suspect;
  if (suspect->kind == SIDE_GPU && trial_outcome(trial, trial->lab->emulator)->memory &&
      outcome_find(trial_emulated(trial, suspect), VERDICT_HANG))
    return trial_emulated(trial, suspect);
  return trial_outcome(trial, suspect);
}

static gboolean compile_alike(const Lab *lab) {
  g_auto(GStrv) ours = side_language_flags(lab->suspect),
                theirs = side_language_flags(lab->reference);
  return g_strv_equal((const char **)ours, (const char **)theirs);
}

static void note_writer(Trial *trial, Judgement *judgement) {
  const GPtrArray *writers = trial_outcome(trial, trial->lab->emulator)->writers;
  const Difference *difference = judgement->difference;
  if (!writers) return;
  const GArray *threads = writers->pdata[difference->allocation];
  blame_thread(judgement, trial, g_array_index(threads, guint64, difference->index));
}

static void compare_sides(Trial *trial, Judgement *judgement) {
  const Lab *lab = trial->lab;
  const Side *reference = reference_of(trial);
  const Outcome *expected = trial_outcome(trial, reference);
  judgement->reference = g_strdup(reference->text);
  if (!expected->memory) {
    refuse(judgement, reference, expected);
    return;
  }
  const Outcome *actual = run_suspect(trial);
  if (actual->memory) {
    judgement->difference = weigh(trial, expected, actual);
    /* ptxas fuses on its own, so an emulated suspect that agrees is tried that way too. */
    g_autoptr(Outcome) fused = !judgement->difference && lab->suspect->kind == SIDE_PTX
                                   ? trial_variant(trial, lab->suspect, 1)
                                   : NULL;
    if (fused && fused->memory) judgement->difference = weigh(trial, expected, fused);
    if (!judgement->difference) return;
    note_writer(trial, judgement);
  } else if (actual->findings->len && !actual->unsupported) {
    const Finding *finding = &g_array_index(actual->findings, Finding, 0);
    judgement->message = g_strdup_printf("only the suspect %s", finding->message);
    blame_thread(judgement, trial, finding->thread);
  } else {
    refuse(judgement, lab->suspect, actual);
    return;
  }

  DifferenceKind kind = judgement->difference ? judgement->difference->kind : DIFFERENCE_REAL;
  if (!compile_alike(lab))
    add_gap(judgement, GAP_PROGRAMS, "The sides compile different code", "their macros differ");
  else if (kind == DIFFERENCE_DISPUTED)
    add_gap(judgement, GAP_REFERENCES, "The reference differs from the unoptimized device code too",
            "the result may depend on addresses, the order of evaluation or the math library");
  judgement->verdict = kind == DIFFERENCE_ROUNDING ? VERDICT_ROUNDING
                       : judgement->gaps           ? VERDICT_MISMATCH
                                                   : VERDICT_WRONG_RESULT;
  if (kind == DIFFERENCE_REAL && compile_alike(lab)) judgement->stage = find_stage(trial, expected);
}

static void suggest_ignoring(Trial *trial, Judgement *judgement) {
  if (judgement->findings & (VERDICT_BIT(VERDICT_HANG) | VERDICT_BIT(VERDICT_DEVICE_FAULT))) return;
  g_autoptr(Judgement) beyond = judgement_new(VERDICT_AGREE);
  compare_sides(trial, beyond);
  if (beyond->difference)
    judgement_remark(judgement,
                     "The sides also differ, in %s. To reduce that instead, add --ignore %s.",
                     beyond->difference->buffer, verdict_name(judgement->verdict));
}

static Judgement *judge_compilation(Trial *trial) {
  const Side *sides[] = {trial->lab->suspect, trial->lab->reference};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++) {
    if (sides[i]->kind == SIDE_CPU) continue;
    const Module *module = trial_module(trial, sides[i]);
    if (module->status == MODULE_COMPILED) continue;
    Judgement *judgement =
        judgement_new(module->status == MODULE_CRASHED ? VERDICT_COMPILER_CRASH : VERDICT_INVALID);
    judgement->message = g_strdup(module->log);
    return judgement;
  }
  return NULL;
}

/* A launch cannot fit a kernel that libclang could not read, so the code's own error comes first.
 */
static Judgement *judge_unbound(const Trial *trial) {
  Judgement *judgement = judgement_new(VERDICT_INVALID);
  judgement->message = trial->unit ? veto_first_error(trial->unit) : NULL;
  if (judgement->message)
    judgement_remark(judgement, "%s", trial->unbound->message);
  else
    judgement->message = g_strdup(trial->unbound->message);
  return judgement;
}

Judgement *judge_fully(Trial *trial) {
  if (!trial->launch) return judge_unbound(trial);
  /* A finding is the guards' alone, so a candidate for one is not compiled for the sides. */
  if (trial->goal && verdict_is_finding(trial->goal->verdict)) return judge_guards(trial);
  Judgement *judgement = judge_compilation(trial);
  if (judgement) return judgement;
  judgement = judge_guards(trial);
  if (judgement->verdict == VERDICT_AGREE)
    compare_sides(trial, judgement);
  else if (!trial->goal)
    suggest_ignoring(trial, judgement);
  return judgement;
}

static gboolean are_same(const Trial *trial, const Outcome *one, const Outcome *other) {
  if (!one->memory || !other->memory) return FALSE;
  g_autoptr(Differences) differences =
      differences_new(trial->launch, one->memory, other->memory, trial->lab->settings->tolerance);
  g_autoptr(Difference) worst = differences_worst(differences);
  return !worst;
}

static gboolean emulator_objects(Trial *trial) {
  const Outcome *emulated = trial_outcome(trial, trial->lab->emulator);
  return outcome_verdicts(emulated) & ~trial->goal->findings ||
         (emulated->unsupported && !(trial->goal->gaps & GAP_EMULATOR));
}

/* One compile of the suspect gives both its PTX and its cubin. Most candidates are turned away by
 * running those two, or the first of them and the unoptimized PTX. */
static gboolean may_still_differ(Trial *trial) {
  const Lab *lab = trial->lab;
  const Judgement *goal = trial->goal;
  if (trial_module(trial, lab->suspect)->status != MODULE_COMPILED) return FALSE;
  const Outcome *optimized = trial_emulated(trial, lab->suspect);
  if (optimized->findings->len && !goal->findings &&
      (goal->difference || goal->stage != STAGE_NVVM))
    return FALSE;
  if (goal->stage == STAGE_PTXAS) {
    if ((!optimized->memory && !goal->findings) ||
        are_same(trial, optimized, trial_outcome(trial, lab->suspect)))
      return FALSE;
    trial_start(trial, lab->host);
    return !emulator_objects(trial);
  }
  return !emulator_objects(trial) &&
         !are_same(trial, optimized, trial_outcome(trial, lab->emulator));
}

gboolean judge_may_keep(Trial *trial) {
  const Judgement *goal = trial->goal;
  if (goal->verdict == VERDICT_COMPILER_CRASH) return TRUE;
  if (goal->stage) return may_still_differ(trial);
  if (emulator_objects(trial)) return FALSE;
  /* No other guard sees a race. */
  return goal->verdict != VERDICT_RACE ||
         outcome_find(trial_outcome(trial, trial->lab->emulator), VERDICT_RACE);
}
