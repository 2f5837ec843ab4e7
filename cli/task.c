#include "cli/task.h"

#include "cli/display.h"
#include "cli/program.h"
#include "cli/slurm.h"
#include "grammar/error.h"
#include "oracle/builtin.h"
#include "oracle/guess.h"
#include "reducer/patience.h"
#include "reducer/retreat.h"

/* The user may still be watching the start of a run. */
enum { FIRST_PATIENCE_SECONDS = 10 };

/* An input that shows no failure is repeated for this long; a script at least a few times. */
enum { SCRIPT_SECONDS = 60, FEWEST_SCRIPT_TRIES = 8, DEVICE_SECONDS = 2 };

Task *task_new(Options *options, GCancellable *cancellable, GError **error) {
  Input *input = input_load(options, error);
  return input ? task_new_for(input, options, cancellable, error) : NULL;
}

Task *task_new_for(Input *input, Options *options, GCancellable *cancellable, GError **error) {
  g_autoptr(Task) self = g_new(Task, 1);
  *self =
      (Task){options, cancellable, cancellable, .started = g_get_monotonic_time(), .input = input};
  if (!options_settle(options, &self->settings, error) ||
      !(self->program = g_file_read_link("/proc/self/exe", error)))
    return NULL;
  self->settings.program = self->program;
  self->settings.input = self->input->subject->sources;
  self->settings.workers = options->mode == MODE_CHECK ? 0 : options->jobs;
  self->subject = case_ref(self->input->subject);
  g_autofree char *folder = options_result_folder(options);
  self->also_folder = g_build_filename(folder, "also-interesting", NULL);
  self->script =
      (Script){options->oracle,           options->command,    options->good, options->bad,
               options->conditions,       !options->no_guards, input->launch, input->folder,
               options->also_interesting, self->also_folder};
  return g_steal_pointer(&self);
}

static void drop_oracle(Task *self) {
  g_clear_pointer(&self->written.source, source_unref);
  g_clear_pointer(&self->judgement, judgement_unref);
  g_clear_pointer(&self->subject, case_unref);
  g_clear_pointer(&self->oracle, oracle_free);
  g_clear_pointer(&self->crew, crew_free);
  g_clear_pointer(&self->lab, lab_free);
}

void task_free(Task *self) {
  drop_oracle(self);
  g_clear_pointer(&self->input, input_free);
  g_strfreev((char **)self->settings.flags);
  g_free(self->program);
  g_free(self->also_folder);
  g_free(self);
}

gboolean task_examine_subject(Task *self, GError **error) {
  g_clear_pointer(&self->judgement, judgement_unref);
  self->judgement = self->oracle->examine(self->oracle, self->subject, self->cancellable, error);
  return self->judgement != NULL;
}

static gboolean examine_guess(Task *self, const Unit *unit, guint attempt, guint first_seed,
                              GError **error) {
  g_autoptr(Source) launch = guess_launch(unit, attempt, error);
  if (!launch) return FALSE;
  case_unref(self->subject);
  self->subject = case_new(self->input->subject->sources, launch, self->input->subject->data);
  self->settings.seed = first_seed + attempt;
  return task_examine_subject(self, error);
}

/* An overrun or a trap says only that the guess is wrong. Other findings count under the first,
 * tame guess alone: the wider numbers of the later ones may overflow any kernel. */
static gboolean guess_misfits(const Judgement *judgement, guint attempt) {
  return judgement->verdict == VERDICT_OUT_OF_BOUNDS ||
         judgement->verdict == VERDICT_DEVICE_FAULT ||
         (attempt && verdict_is_finding(judgement->verdict));
}

static gboolean examine_guesses(Task *self, GError **error) {
  g_autoptr(Unit) unit = unit_parse(self->lab->parser, self->subject->sources, NULL);
  if (!unit) return FAIL(error, ERROR_INPUT, "libclang crashed on %s", self->options->files[0]);
  guint first_seed = self->settings.seed, chosen = GUESS_ATTEMPTS, attempt = 0;
  Verdict best = VERDICT_INVALID;
  for (gboolean settled = FALSE; !settled && attempt < GUESS_ATTEMPTS; attempt++) {
    if (!examine_guess(self, unit, attempt, first_seed, error)) return FALSE;
    Verdict verdict = self->judgement->verdict;
    gboolean misfits = guess_misfits(self->judgement, attempt);
    g_printerr("No launch given; tried %s with --seed %u: %s\n", self->subject->launch->text,
               self->settings.seed, misfits ? "the guess does not fit" : verdict_name(verdict));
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
                self->options->files[0], self->judgement->line, self->judgement->message);
  if (chosen + 1 != attempt && !examine_guess(self, unit, chosen, first_seed, error)) return FALSE;
  if (verdict_is_finding(best))
    judgement_remark(self->judgement,
                     "The launch was guessed. If the kernel is never run like that, "
                     "write its real launch in --launch.");
  return TRUE;
}

gboolean task_equip(Task *self, gboolean guards_only, GError **error) {
  if (self->options->script)
    self->oracle = script_oracle_new(&self->script, &self->settings, self->subject, error);
  else if ((self->lab = lab_new(&self->settings, guards_only, error)))
    self->oracle = builtin_oracle_new(self->lab);
  return self->oracle != NULL;
}

gboolean task_examine(Task *self, GError **error) {
  if (self->options->slurm) return slurm_examine(self, error);
  if (!self->oracle && !task_equip(self, FALSE, error)) return FALSE;
  if (self->options->script) return task_examine_subject(self, error);
  if (program_is_given(self)) return program_examine(self, error);
  if (!self->subject->launch) return examine_guesses(self, error);
  g_autoptr(Case) written = self->subject;
  self->subject = builtin_detach_launch(self->lab, written);
  return task_examine_subject(self, error);
}

/* Only a device makes the built-in oracle differ from run to run. A crew's worker has repeated. */
static gboolean is_worth_repeating(const Task *self, double seconds) {
  if (self->crew) return FALSE;
  if (self->judgement->verdict != VERDICT_AGREE || self->misses + 1 >= RETREAT_TRIES) return FALSE;
  if (self->options->script)
    return seconds < SCRIPT_SECONDS || self->misses + 1 < FEWEST_SCRIPT_TRIES;
  return self->lab->device && self->input->launch && seconds < DEVICE_SECONDS;
}

gboolean task_examine_patiently(Task *self, GError **error) {
  Patience patience = {MIN(self->options->patience, FIRST_PATIENCE_SECONDS), display_say,
                       self->cancellable, 0};
  GError *failure = NULL;
  while (!task_examine(self, &failure)) {
    if (!patience_wait(&patience, &failure)) return g_propagate_error(error, failure), FALSE;
    drop_oracle(self);
    self->subject = case_ref(self->input->subject);
  }
  g_autoptr(GTimer) timer = g_timer_new();
  for (; is_worth_repeating(self, g_timer_elapsed(timer, NULL)); self->misses++) {
    if (!self->misses && self->judgement->seconds > 1)
      display_say("The input showed no failure; trying again, in case that comes and goes.");
    if (!task_examine_subject(self, error)) return FALSE;
  }
  return TRUE;
}

Referee task_referee(const Task *self) {
  return referee_for(self->oracle, self->options->patience, self->options->jobs, display_say);
}

int task_status(const Task *self) {
  if (self->judgement->verdict == VERDICT_INVALID) return EXIT_BAD_INPUT;
  return judgement_is_failure(self->judgement) ? EXIT_SUCCESS : EXIT_NO_FAILURE;
}
