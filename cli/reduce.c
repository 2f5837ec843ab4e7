#include "cli/reduce.h"

#include "base/terminal.h"
#include "cli/diff.h"
#include "cli/display.h"
#include "driver/predict/prediction.h"
#include "driver/report.h"

#include <stdio.h>

/* The summary shows the result's main file if it has at most this many lines. */
enum { SHOWN_LINES = 40 };

typedef struct {
  gboolean print_diff;
  Display display;
  Case *shown; /* NULL until the display has started */
} ProgressView;

static void show_progress(const Checkpoint *checkpoint, const char *pass, gpointer data) {
  ProgressView *self = data;
  g_autoptr(Case) before = self->shown;
  self->shown = case_ref(checkpoint->best);
  if (!before) self->display = display_start(&checkpoint->stats);
  if (self->print_diff && before && before != checkpoint->best) {
    terminal_clear_line();
    diff_print(before, checkpoint->best);
  }
  display_update(&self->display, &checkpoint->stats, pass);
}

static void print_summary(const ReduceResult *result, const ReduceResult *predicted) {
  const Checkpoint *checkpoint = &result->record.checkpoint;
  const Stats *stats = &checkpoint->stats;
  g_autoptr(GPtrArray) files = case_files(checkpoint->best, result->notes);
  const Source *main = files->pdata[0];
  if (source_line(main, main->length) <= SHOWN_LINES) printf("\n%s\n", main->text);
  g_autofree char *time = display_time(stats->seconds);
  g_autofree char *path = g_build_filename(result->folder, main->name, NULL);
  printf("%s from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
         " tokens in %s and %" G_GUINT64_FORMAT " tests; verdict: %s\nResult: %s\n",
         stats->finished ? "Reduced" : "Stopped early, reduced", stats->tokens_before,
         stats->tokens_after, time, stats->counts.calls, verdict_name(stats->verdict), path);
  if (predicted->is_saved)
    printf("The built-in oracle made %" G_GUINT64_FORMAT
           " more tests; its kernel and launch are in %s\n",
           predicted->record.checkpoint.stats.counts.calls, predicted->folder);
  if (run_record_lost_kernel(&result->record))
    printf("No kernel is left in the result, so it does not show a failure on the GPU.\n");
  if (failure_rate_is_flaky(&stats->failure_rate))
    printf("The failure is flaky: the input showed it in %u of %u runs.\n",
           stats->failure_rate.failures, stats->failure_rate.runs);
  if (!stats->finished) printf("Run the same command again to carry on.\n");
  fflush(stdout);
}

int reduce_command(Task *task, GError **error) {
  ProgressView progress = {.print_diff = task->options->print_diff};
  g_auto(PredictedResult) outcome = {0};
  int status = reduce_with_prediction(task, show_progress, &progress, &outcome, error);
  if (progress.shown) terminal_clear_line();
  g_clear_pointer(&progress.shown, case_unref);
  if (!outcome.result.is_saved) return status;
  print_summary(&outcome.result, &outcome.predicted);
  g_autofree char *report =
      report_after_reduction(task, &outcome.result, outcome.predicted_task, &outcome.predicted);
  if (report) fputs(report, stdout);
  return status;
}
