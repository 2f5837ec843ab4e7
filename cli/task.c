#include "cli/task.h"

#include "cli/display.h"
#include "cli/guesses.h"
#include "cli/program.h"
#include "cli/slurm.h"
#include "oracle/builtin.h"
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
  if (!self->subject->launch) return guesses_examine(self, error);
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
