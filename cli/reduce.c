#include "cli/reduce.h"

#include "base/deadline.h"
#include "base/error.h"
#include "base/terminal.h"
#include "cli/diff.h"
#include "cli/display.h"
#include "cli/report.h"
#include "driver/examine.h"
#include "driver/explain.h"
#include "driver/identity.h"
#include "driver/outside_headers.h"
#include "reducer/reduction.h"

#include <math.h>
#include <stdio.h>

enum { SHOWN_LINES = 40 };

/* Judging the input may go on this long past --max-time, so that a short one still has a result. */
enum { EXAMINING_SECONDS = 60 };

/* The result names its sides and the architecture even where the user left them to
 * their defaults. */
static char *format_notes(const Task *task) {
  if (!task->toolchain) return NULL;
  OracleSettings settings = task->settings;
  settings.suspect = task->toolchain->suspect->text;
  if (!g_strcmp0(task->judgement->reference, task->toolchain->reference->text))
    settings.reference = task->toolchain->reference->text;
  settings.arch = task->toolchain->arch;
  return options_format(task->options, &settings);
}

static RunConfig describe_run_config(const Task *task, const char *notes) {
  g_autofree char *given = options_format(task->options, &task->settings);
  g_autofree char *rest = options_format_rest(task->options);
  Source *launch = task->test_case->launch ? NULL : task->input->launch;
  return (RunConfig){g_get_current_dir(), g_strjoin(" ", notes ? notes : given, rest, NULL),
                     g_strdup(task->input->folder), case_ref(task->test_case),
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
  gboolean ok = examine_input_with_retries(task, error);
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

static void show(const Checkpoint *checkpoint, const char *pass, gpointer data) {
  Watcher *self = data;
  g_autoptr(Case) before = self->shown;
  self->shown = case_ref(checkpoint->best);
  if (!before) self->display = display_start(&checkpoint->stats);
  if (self->diffs && before && before != checkpoint->best) {
    terminal_clear_line();
    diff_print(before, checkpoint->best);
  }
  display_update(&self->display, &checkpoint->stats, pass);
}

static gboolean shrink(const Task *task, RetryingOracle *retrying, Store *store,
                       Checkpoint *checkpoint, InterestingCase *best, GError **error) {
  const Options *options = task->options;
  if (task->toolchain && task->toolchain->device) device_prepare_spare(task->toolchain->device);
  g_autoptr(Deadline) deadline = deadline_new(task->cancellable, time_left(task));
  g_autofree char *conditions =
      g_strdup_printf(CUREDUCE_VERSION " %g %d", task->settings.timeout, options->also_interesting);
  Watcher watcher = {.diffs = options->print_diff};
  ReductionSettings settings = {
      {retrying, .skipped = options->skipped_passes, .cancellable = deadline->cancellable},
      &(InterestingCase){task->test_case, task->judgement, measure_case(task->test_case)},
      /* A script was also tried on empty files. */
      task->misses + 1 + options->script,
      task->misses > 0,
      task->started,
      conditions,
      store,
      show,
      &watcher};
  gboolean ok = reduction_run(&settings, checkpoint, best, error);
  g_clear_pointer(&watcher.shown, case_unref);
  terminal_clear_line();
  return ok;
}

static void print_summary(const Checkpoint *checkpoint, const char *folder, const char *notes) {
  const Stats *stats = &checkpoint->stats;
  g_autoptr(GPtrArray) files = case_files(checkpoint->best, notes);
  const Source *main = files->pdata[0];
  if (source_line(main, main->length) <= SHOWN_LINES) printf("\n%s\n", main->text);
  g_autofree char *time = display_time(stats->seconds);
  g_autofree char *path = g_build_filename(folder, main->name, NULL);
  printf("%s from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
         " tokens in %s and %" G_GUINT64_FORMAT " tests; verdict: %s\nResult: %s\n",
         stats->finished ? "Reduced" : "Stopped early, reduced", stats->tokens_before,
         stats->tokens_after, time, stats->counts.calls, verdict_name(stats->verdict), path);
  if (failure_rate_is_flaky(&stats->failure_rate))
    printf("The failure is flaky: the input showed it in %u of %u runs.\n",
           stats->failure_rate.failures, stats->failure_rate.runs);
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
  if (!outside_headers_take_in(task, error)) return EXIT_MACHINERY;

  g_autofree char *notes = format_notes(task), *tools = identity_tools(task);
  g_auto(RunRecord) record = {.config = describe_run_config(task, notes)};
  identity.tools = tools;
  identity.symptom = task->judgement->symptom;
  Store *store = store_open(folder, identity, notes, &record.config, error);
  if (!store) return EXIT_BAD_INPUT;
  RetryingOracle retrying = task_retrying_oracle(task);
  g_auto(InterestingCase) best = {0};
  gboolean ok = shrink(task, &retrying, store, &record.checkpoint, &best, error);
  if (!store_close(store, ok ? error : NULL)) return EXIT_MACHINERY;
  print_summary(&record.checkpoint, folder, notes);
  report_after_reduction(task, &retrying, &record, ok ? best.judgement : NULL, folder);
  return ok ? EXIT_SUCCESS : EXIT_MACHINERY;
}
