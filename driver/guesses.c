#include "driver/guesses.h"

#include "base/error.h"
#include "oracle/launch/guess.h"

static gboolean examine_guess(Task *task, const Unit *unit, guint attempt, guint first_seed,
                              GError **error) {
  g_autoptr(Source) launch = guess_launch(unit, attempt, error);
  if (!launch) return FALSE;
  case_unref(task->test_case);
  task->test_case = case_new(task->input->test_case->sources, launch, task->input->test_case->data);
  task->settings.seed = first_seed + attempt;
  return task_examine_subject(task, error);
}

/* An overrun or a trap says only that the guess is wrong. Other findings count under the first,
 * tame guess alone: the wider numbers of the later ones may overflow any kernel. */
static gboolean guess_misfits(const Judgement *judgement, guint attempt) {
  return judgement->verdict == VERDICT_OUT_OF_BOUNDS ||
         judgement->verdict == VERDICT_DEVICE_FAULT ||
         (attempt && verdict_is_finding(judgement->verdict));
}

gboolean guesses_examine(Task *task, GError **error) {
  g_autoptr(Unit) unit = unit_parse(task->toolchain->parser, task->test_case->sources, NULL);
  if (!unit) return FAIL(error, ERROR_INPUT, "libclang crashed on %s", task->options->files[0]);
  guint first_seed = task->settings.seed, chosen = GUESS_ATTEMPTS, attempt = 0;
  Verdict best = VERDICT_INVALID;
  for (gboolean settled = FALSE; !settled && attempt < GUESS_ATTEMPTS; attempt++) {
    if (!examine_guess(task, unit, attempt, first_seed, error)) return FALSE;
    Verdict verdict = task->judgement->verdict;
    gboolean misfits = guess_misfits(task->judgement, attempt);
    g_printerr("No launch given; tried %s with --seed %u: %s\n", task->test_case->launch->text,
               task->settings.seed, misfits ? "the guess does not fit" : verdict_name(verdict));
    if (misfits) continue;
    settled = verdict != VERDICT_AGREE && verdict != VERDICT_ROUNDING;
    if (settled || verdict > best) {
      chosen = attempt;
      best = verdict;
    }
  }
  if (chosen == GUESS_ATTEMPTS)
    return FAIL(error, ERROR_INPUT,
                "%s: the guessed launch does not fit the kernel (at line %u it %s); write its real "
                "launch in --launch",
                task->options->files[0], task->judgement->line, task->judgement->message);
  if (chosen + 1 != attempt && !examine_guess(task, unit, chosen, first_seed, error)) return FALSE;
  if (verdict_is_finding(best))
    judgement_remark(task->judgement,
                     "The launch was guessed. If the kernel is never run like that, "
                     "write its real launch in --launch.");
  return TRUE;
}
