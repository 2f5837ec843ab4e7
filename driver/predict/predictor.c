#include "driver/predict/predictor.h"

#include "base/deadline.h"
#include "driver/examine.h"
#include "driver/whole_program.h"
#include "grammar/device_code.h"
#include "grammar/main_function.h"
#include "reducer/edit/keep.h"

#include <math.h>

struct Predictor {
  const Task *script_task;
  Recording *recording;
  char *folder;
  gboolean needs_harness;
  Deadline *stop;
  GThread *thread;
  Options *options;
  Task *task; /* or NULL */
};

static gboolean has_keep_regions(const GPtrArray *sources) {
  for (guint i = 0; i < sources->len; i++) {
    g_autoptr(GArray) regions = keep_regions(sources->pdata[i]);
    if (regions->len) return TRUE;
  }
  return FALSE;
}

/* The script's options, as far as they apply to the built-in oracle. */
static Options *derive_options(const Predictor *self) {
  const Options *given = self->script_task->options;
  g_autoptr(Options) options = g_new(Options, 1);
  *options = (Options){.files = g_strdupv(given->files),
                       .output = g_strdup(self->folder),
                       .jobs = given->jobs,
                       .anonymize = given->anonymize,
                       .toolkits = g_strdupv(given->toolkits),
                       .max_time = given->max_time,
                       .patience = given->patience,
                       .skipped_passes = given->skipped_passes};
  g_autofree char *notes = options_format(given, &self->script_task->settings);
  g_autofree char *here = g_get_current_dir();
  return options_add_notes(options, notes, here, NULL) ? g_steal_pointer(&options) : NULL;
}

static void drop_task(Predictor *self) {
  g_clear_pointer(&self->task, task_free);
  g_clear_pointer(&self->options, options_free);
}

/* Examines the input with `launch`, or for NULL the recorded launches. Leaves a task only if that
 * shows a failure. */
static void examine_launches(Predictor *self, Source *launch) {
  const Input *given = self->script_task->input;
  drop_task(self);
  if (!(self->options = derive_options(self))) return;
  g_autoptr(GPtrArray) sources = self->needs_harness ? device_code_only(given->test_case->sources)
                                                     : g_ptr_array_ref(given->test_case->sources);
  Input input = {.test_case = case_new(sources, launch, given->test_case->data),
                 .launch = launch ? source_ref(launch) : NULL,
                 .folder = g_strdup(given->folder)};
  Task *task = self->task =
      task_new_for(g_memdup2(&input, sizeof input), self->options, self->stop->cancellable, NULL);
  if (!task) return;
  task->is_quiet = TRUE;
  task->started = self->script_task->started;
  task->settings.launch_is_fixed = !self->needs_harness;
  gboolean ok = task_set_up_oracle(task, FALSE, NULL) &&
                (launch ? examine_input(task, NULL)
                        : whole_program_find_wrong_launch(task, self->recording, NULL));
  if (!ok || !task->judgement || !judgement_is_failure(task->judgement)) drop_task(self);
}

/* A launch that the user has written saves the search for one. */
static gpointer search(gpointer data) {
  Predictor *self = data;
  Source *written = self->needs_harness ? NULL : self->script_task->input->launch;
  if (written) examine_launches(self, written);
  if (!self->task) examine_launches(self, NULL);
  return NULL;
}

Predictor *predictor_start(const Task *script_task, Recording *recording, const char *folder) {
  const GPtrArray *sources = script_task->input->test_case->sources;
  Predictor *self = g_new(Predictor, 1);
  *self = (Predictor){script_task, recording_ref(recording), g_strdup(folder),
                      sources_have_main(sources),
                      .stop = deadline_new(script_task->signalled, INFINITY)};
  /* A harness takes the place of all host code, whatever the user wants to keep of it. */
  if (!self->needs_harness || !has_keep_regions(sources))
    self->thread = g_thread_new("predictor", search, self);
  return self;
}

static void stop(Predictor *self) {
  g_cancellable_cancel(self->stop->cancellable);
  if (self->thread) g_thread_join(g_steal_pointer(&self->thread));
  drop_task(self);
}

void predictor_free(Predictor *self) {
  stop(self);
  deadline_free(self->stop);
  recording_unref(self->recording);
  g_free(self->folder);
  g_free(self);
}

/* A fault of the compiler is the script's failure if unoptimized code cures the script. */
static gboolean is_miscompile(const Judgement *judgement) {
  return judgement->stage &&
         (judgement->verdict == VERDICT_WRONG_RESULT || judgement->verdict == VERDICT_MISMATCH);
}

Task *predictor_wait(Predictor *self, const Mismatch *mismatch) {
  gboolean cured = mismatch->kind == MISMATCH_CURED && !mismatch->hidden_by_recorder;
  if (cured && self->thread) g_thread_join(g_steal_pointer(&self->thread));
  if (!cured || !self->task || !is_miscompile(self->task->judgement)) stop(self);
  return self->task;
}

gboolean predictor_needs_harness(const Predictor *self) { return self->needs_harness; }
