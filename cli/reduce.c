#include "cli/reduce.h"

#include "cli/diff.h"
#include "cli/display.h"
#include "cli/explain.h"
#include "cli/headers.h"
#include "cli/identity.h"
#include "cli/report.h"
#include "grammar/error.h"
#include "oracle/deadline.h"
#include "reducer/reduction.h"

#include <math.h>
#include <stdio.h>

enum { SHOWN_LINES = 40 };

/* Judging the input may go on this long past --max-time, so that a short one still has a result. */
enum { EXAMINING_SECONDS = 60 };

/* The result names its sides and the architecture even where the user left them to
 * their defaults. */
static char *format_notes(const Task *task) {
  if (!task->lab) return NULL;
  OracleSettings settings = task->settings;
  settings.suspect = task->lab->suspect->text;
  if (!g_strcmp0(task->judgement->reference, task->lab->reference->text))
    settings.reference = task->lab->reference->text;
  settings.arch = task->lab->arch;
  return options_format(task->options, &settings);
}

static Outset describe_outset(const Task *task, const char *notes) {
  g_autofree char *given = options_format(task->options, &task->settings);
  g_autofree char *rest = options_format_rest(task->options);
  Source *launch = task->subject->launch ? NULL : task->input->launch;
  return (Outset){g_get_current_dir(), g_strjoin(" ", notes ? notes : given, rest, NULL),
                  g_strdup(task->input->folder), case_ref(task->subject),
                  launch ? source_ref(launch) : NULL};
}

static double time_left(const Task *task) {
  double spent = (double)(g_get_monotonic_time() - task->started) / G_USEC_PER_SEC;
  return task->options->max_time ? task->options->max_time - spent : INFINITY;
}

static gboolean examine_in_time(Task *task, GError **error) {
  GCancellable *signalled = task->cancellable;
  g_autoptr(Deadline) deadline = deadline_new(signalled, time_left(task) + EXAMINING_SECONDS);
  task->cancellable = deadline->cancellable;
  gboolean ok = task_examine_patiently(task, error);
  task->cancellable = signalled;
  if (ok || !g_cancellable_is_cancelled(deadline->cancellable)) return ok;
  g_clear_error(error);
  return FAIL(error, ERROR_INPUT, "--max-time was up before the test had ended on the input");
}

typedef struct {
  gboolean diffs;
  Display display;
  Case *shown; /* NULL until the display has started */
} Watcher;

static void show(const Standing *standing, const char *pass, gpointer data) {
  Watcher *self = data;
  g_autoptr(Case) before = self->shown;
  self->shown = case_ref(standing->best);
  if (!before) self->display = display_start(&standing->stats);
  if (self->diffs && before && before != standing->best) {
    display_clear();
    diff_print(before, standing->best);
  }
  display_update(&self->display, &standing->stats, pass);
}

static gboolean shrink(const Task *task, Referee *referee, Store *store, Standing *standing,
                       Witness *best, GError **error) {
  const Options *options = task->options;
  if (task->lab && task->lab->device) device_prepare_spare(task->lab->device);
  g_autoptr(Deadline) deadline = deadline_new(task->cancellable, time_left(task));
  g_autofree char *conditions =
      g_strdup_printf(CUREDUCE_VERSION " %g %d", task->settings.timeout, options->also_interesting);
  Watcher watcher = {.diffs = options->print_diff};
  ReductionSettings settings = {
      {referee, .skipped = options->skipped_passes, .cancellable = deadline->cancellable},
      &(Witness){task->subject, task->judgement, measure_case(task->subject)},
      /* A script was also tried on empty files. */
      task->misses + 1 + options->script,
      task->misses > 0,
      task->started,
      conditions,
      store,
      show,
      &watcher};
  gboolean ok = reduction_run(&settings, standing, best, error);
  g_clear_pointer(&watcher.shown, case_unref);
  display_clear();
  return ok;
}

static void print_summary(const Standing *standing, const char *folder, const char *notes) {
  const Stats *stats = &standing->stats;
  g_autoptr(GPtrArray) files = case_files(standing->best, notes);
  const Source *main = files->pdata[0];
  if (source_line(main, main->length) <= SHOWN_LINES) printf("\n%s\n", main->text);
  g_autofree char *time = display_time(stats->seconds);
  g_autofree char *path = g_build_filename(folder, main->name, NULL);
  printf("%s from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
         " tokens in %s and %" G_GUINT64_FORMAT " tests; verdict: %s\nResult: %s\n",
         stats->finished ? "Reduced" : "Stopped early, reduced", stats->tokens_before,
         stats->tokens_after, time, stats->tally.calls, verdict_name(stats->verdict), path);
  if (steadiness_is_flaky(&stats->steadiness))
    printf("The failure is flaky: the input showed it in %u of %u runs.\n",
           stats->steadiness.failures, stats->steadiness.runs);
  if (!stats->finished) printf("Run the same command again to carry on.\n");
  fflush(stdout);
}

int reduce_run(Task *task, GError **error) {
  g_autofree char *folder = options_result_folder(task->options);
  g_autofree char *digest = identity_digest(task, FALSE), *portable = identity_digest(task, TRUE);
  Identity identity = {digest, portable, NULL, NULL};
  if (!store_may_open(folder, identity, error) || !examine_in_time(task, error))
    return EXIT_BAD_INPUT;
  g_autofree char *explanation = explain_in_words(task);
  fputs(explanation, stderr);
  if (task_status(task) == EXIT_NO_FAILURE) g_printerr("There is no failure to reduce.\n");
  if (task_status(task) != EXIT_SUCCESS) return task_status(task);
  if (!headers_take_in(task, error)) return EXIT_MACHINERY;

  g_autofree char *notes = format_notes(task), *tools = identity_tools(task);
  g_auto(Record) record = {.outset = describe_outset(task, notes)};
  identity.tools = tools;
  identity.symptom = task->judgement->symptom;
  Store *store = store_open(folder, identity, notes, &record.outset, error);
  if (!store) return EXIT_BAD_INPUT;
  Referee referee = task_referee(task);
  g_auto(Witness) best = {0};
  gboolean ok = shrink(task, &referee, store, &record.standing, &best, error);
  if (!store_close(store, ok ? error : NULL)) return EXIT_MACHINERY;
  print_summary(&record.standing, folder, notes);
  report_after_reduction(task, &referee, &record, ok ? best.judgement : NULL, folder);
  return ok ? EXIT_SUCCESS : EXIT_MACHINERY;
}
