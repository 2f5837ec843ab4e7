#include "cli/program.h"

#include "cli/capture.h"
#include "cli/project.h"
#include "grammar/error.h"
#include "oracle/capture/replay.h"
#include "oracle/capture/spell.h"

gboolean program_is_given(const Task *task) {
  const Options *options = task->options;
  if (options->recording || options->record || options->arguments) return TRUE;
  for (guint i = 0; !task->subject->launch && i < task->subject->sources->len; i++) {
    if (!project_has_main(case_text(task->subject, i))) continue;
    if (!task->lab->device)
      g_printerr("Without a GPU the program cannot be run; --recording takes a recording of it.\n");
    return task->lab->device != NULL;
  }
  return FALSE;
}

/* One run of nvcc, on the user's own files. */
typedef struct {
  const Task *task;
  GStrv argv;
  char *product;
  GError *error;
} Build;

static void build_clear(Build *self) {
  g_strfreev(self->argv);
  g_free(self->product);
  g_clear_error(&self->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Build, build_clear)

/* The program as the suspect side builds it; or the reference, the main file's unoptimized PTX. */
static Build build_plan(const Task *task, const char *nvcc, gboolean reference) {
  const Lab *lab = task->lab;
  Build self = {task,
                .product = scratch_path(lab->scratch, reference ? "reference.ptx" : "program")};
  g_autofree char *arch = g_strconcat("-arch=sm_", lab->arch, NULL);
  g_auto(GStrv) flags = lab_flags(lab, reference ? lab->emulator : lab->suspect);
  g_auto(GStrv) math = side_math_flags(lab->suspect);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, nvcc, arch, "-w", "--extended-lambda", "--expt-relaxed-constexpr",
                          "-o", self.product, NULL);
  g_strv_builder_addv(words, (const char **)flags);
  if (reference) {
    g_strv_builder_addv(words, (const char **)math);
    g_strv_builder_add(words, "-ptx");
  }
  for (guint i = 0; i < (reference ? 1 : task->subject->sources->len); i++) {
    const char *name = case_text(task->subject, i)->name;
    g_autofree char *path = g_build_filename(task->input->folder, name, NULL);
    if (!i || project_is_unit(name)) g_strv_builder_add(words, path);
  }
  self.argv = g_strv_builder_end(words);
  return self;
}

static gpointer build_run(gpointer data) {
  Build *self = data;
  g_autofree char *folder = scratch_path(self->task->lab->scratch, NULL);
  g_autofree char *temporary = g_strconcat("TMPDIR=", folder, NULL);
  Command command = {(const char **)self->argv, .environment = (const char *[]){temporary, NULL}};
  g_autoptr(Exit) exit = process_run(&command, self->task->cancellable, &self->error);
  if (exit && exit->status)
    g_set_error(&self->error, CUREDUCE_ERROR, ERROR_INPUT,
                "nvcc cannot build %s. If it needs a build of its own, record it with cureduce "
                "capture --record FILE, and pass that in --recording.\n%s",
                self->task->options->files[0], g_strchomp(exit->output));
  return NULL;
}

static gboolean build_succeeded(Build *self, GError **error) {
  if (!self->error) return TRUE;
  g_propagate_error(error, g_steal_pointer(&self->error));
  return FALSE;
}

static Recording *record(const Task *task, const char *nvcc, GError **error) {
  const Options *options = task->options;
  if (options->recording) return recording_open(options->recording, error);
  g_printerr("Building and recording %s\n", options->files[0]);
  g_auto(Build) build = build_plan(task, nvcc, FALSE);
  build_run(&build);
  if (!build_succeeded(&build, error)) return NULL;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, build.product);
  if (options->arguments) g_strv_builder_addv(words, (const char **)options->arguments);
  g_auto(GStrv) argv = g_strv_builder_end(words);
  return capture_record(options, (const char **)argv, options->record, task->lab->scratch,
                        task->cancellable, error);
}

/* Makes the launch the task's, and judges it. One that the source does not fit is `invalid`. */
static gboolean judge_take(Task *task, const Take *take, GError **error) {
  g_autoptr(GError) failure = NULL;
  Case *subject = spell_take(take, task->lab->parser, task->input->subject->sources, &failure);
  if (subject) {
    case_unref(task->subject);
    task->subject = subject;
    return task_examine_subject(task, error);
  }
  g_clear_pointer(&task->judgement, judgement_unref);
  task->judgement = judgement_new(VERDICT_INVALID);
  task->judgement->message = g_strdup(failure->message);
  return TRUE;
}

/* The guards are slow on a large grid, and most miscompiles show in its first block. Any other
 * verdict on that block says nothing, since the kernel may need its whole grid. */
static gboolean judge_suspect(Task *task, const Take *take, GError **error) {
  Take corner = *take;
  corner.grid[0] = corner.grid[1] = corner.grid[2] = 1;
  if (memcmp(corner.grid, take->grid, sizeof take->grid) != 0) {
    if (!judge_take(task, &corner, error)) return FALSE;
    if (task->judgement->verdict == VERDICT_WRONG_RESULT) {
      judgement_remark(task->judgement, "This is the launch's first block, run alone.");
      return TRUE;
    }
  }
  return judge_take(task, take, error);
}

/* The oracle has the types and all guards, so it has the last word on a suspicion. If it sees no
 * failure, the survey says what became of the launch. */
static gboolean is_confirmed(const Task *task, const Take *take, Survey *survey) {
  Verdict verdict = task->judgement->verdict;
  survey->rounding += verdict == VERDICT_ROUNDING;
  if (verdict != VERDICT_INVALID && verdict != VERDICT_AGREE) return verdict != VERDICT_ROUNDING;
  const char *why = task->lab->device ? "are the flags and the toolkit those of the recording?"
                                      : "a fault of ptxas shows only with a GPU";
  g_autofree char *reason =
      verdict == VERDICT_INVALID
          ? g_strconcat("it seems wrong, but cannot be cut out: ", task->judgement->message, NULL)
          : g_strconcat("it seems wrong, but is right when built and run alone; ", why, NULL);
  survey_omit(survey, take, reason);
  return FALSE;
}

static gboolean find_wrong_launch(Task *task, const Recording *recording, const char *ptx,
                                  GError **error) {
  g_auto(Survey) survey = survey_start(recording);
  ReplaySettings settings = {ptx, task->settings.tolerance, task->options->jobs, task->cancellable};
  g_autoptr(Replay) replay = replay_new(recording, &settings, &survey);
  g_printerr("Replaying %u launches against the unoptimized code\n", recording->takes->len);
  const Suspicion *suspicion = NULL;
  for (gboolean confirmed = FALSE; !confirmed && (suspicion = replay_next(replay));) {
    g_autofree char *launch = take_describe(suspicion->take);
    g_printerr("Judging %s\n", launch);
    if (!judge_suspect(task, suspicion->take, error)) return FALSE;
    confirmed = is_confirmed(task, suspicion->take, &survey);
    if (confirmed) g_printerr("The first wrong launch is %s\n", launch);
  }
  if (g_cancellable_set_error_if_cancelled(task->cancellable, error)) return FALSE;
  g_autofree char *summary = capture_summarize(&survey, suspicion ? suspicion->take : NULL);
  g_printerr("%s", summary);
  if (suspicion) return TRUE;
  if (capture_status(&survey) == EXIT_UNCHECKED)
    return FAIL(error, ERROR_UNCHECKED, "%s: no verdict, since not all launches were checked",
                task->options->files[0]);
  g_clear_pointer(&task->judgement, judgement_unref);
  task->judgement = judgement_new(VERDICT_AGREE);
  task->judgement->reference = g_strdup(task->lab->emulator->text);
  return TRUE;
}

gboolean program_examine(Task *task, GError **error) {
  g_autoptr(Toolkit) toolkit = toolkit_find(task->lab->suspect->toolkit, error);
  if (!toolkit) return FALSE;
  if (!toolkit->nvcc)
    return FAIL(error, ERROR_INPUT, "a whole program needs nvcc, and the toolkit in %s has none",
                toolkit->root);
  g_auto(Build) reference = build_plan(task, toolkit->nvcc, TRUE);
  GThread *building = g_thread_new("reference", build_run, &reference);
  g_autoptr(Recording) recording = record(task, toolkit->nvcc, error);
  g_thread_join(building);
  g_autofree char *ptx = NULL;
  return recording && build_succeeded(&reference, error) &&
         g_file_get_contents(reference.product, &ptx, NULL, error) &&
         find_wrong_launch(task, recording, ptx, error);
}
