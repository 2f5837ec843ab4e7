#include "cli/report.h"

#include "cli/explain.h"
#include "cli/slurm.h"
#include "grammar/error.h"
#include "oracle/deadline.h"
#include "reducer/store.h"
#include "report/report.h"
#include "report/shell.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>

/* A run that was told to stop has this long for its report. A scheduler that sent a signal will
 * soon send a harder one. */
enum { SIGNALLED_SECONDS = 4, STOPPED_SECONDS = 10 };

char *report_make(const Task *task, Referee *referee, const Record *record,
                  const Judgement *judgement, const char *folder, const char *shown,
                  GCancellable *cancellable, GError **error) {
  const Options *options = task->options;
  Brief brief = {.record = record,
                 .judgement = judgement,
                 .referee = referee,
                 .settings = &task->settings,
                 .lab = task->lab,
                 .compared = task->script.good != NULL,
                 .toolkits = options->toolkits,
                 .anonymize = options->anonymize,
                 .jobs = options->jobs,
                 .cancellable = cancellable};
  return task->crew ? slurm_report(task, judgement, cancellable, error)
                    : report_write(&brief, folder, shown, error);
}

static gboolean write_report(const Task *task, Referee *referee, const Record *record,
                             const Judgement *judgement, const char *folder, const char *shown,
                             GCancellable *cancellable, GError **error) {
  g_autofree char *summary =
      report_make(task, referee, record, judgement, folder, shown, cancellable, error);
  if (summary) fputs(summary, stdout);
  return summary != NULL;
}

void report_after_reduction(const Task *task, Referee *referee, const Record *record,
                            const Judgement *judgement, const char *folder) {
  g_autoptr(GError) error = NULL;
  report_remove(record, folder);
  gboolean signalled = g_cancellable_is_cancelled(task->cancellable);
  g_autoptr(Deadline) deadline =
      signalled ? deadline_new(NULL, SIGNALLED_SECONDS)
                : deadline_new(task->cancellable,
                               record->standing.stats.finished ? INFINITY : STOPPED_SECONDS);
  if (task->options->no_report ||
      (judgement && write_report(task, referee, record, judgement, folder, folder,
                                 deadline->cancellable, &error)))
    return;
  g_autoptr(GString) command = g_string_new(NULL);
  if (task->crew) g_string_printf(command, "srun %s -N1 -n1 ", task->options->slurm);
  g_string_append(command, "cureduce report");
  shell_append(command, folder);
  if (!error || g_cancellable_is_cancelled(deadline->cancellable))
    g_printerr("For a bug report, run: %s\n", command->str);
  else
    g_printerr("cureduce: the result stands, but there is no report: %s\nTo try again, run: %s\n",
               error->message, command->str);
}

/* Those of the run, and then the ones given now. */
static Options *recall_options(const Record *record, const Options *given, GError **error) {
  g_autofree char *rest = options_format_rest(given);
  g_autofree char *line =
      g_strdup_printf("cureduce result %s %s -j %d", record->outset.options, rest, given->jobs);
  g_auto(GStrv) words = NULL;
  return g_shell_parse_argv(line, NULL, &words, error) ? options_parse(words, error) : NULL;
}

static Input *recall_input(const Record *record) {
  Case *best = record->standing.best;
  Source *launch = best->launch ? best->launch : record->outset.launch;
  Input input = {.subject = case_ref(best),
                 .launch = launch ? source_ref(launch) : NULL,
                 .folder = g_strdup(record->outset.folder)};
  return g_memdup2(&input, sizeof input);
}

gboolean report_again(const Options *options, GCancellable *cancellable, GError **error) {
  const char *shown = options->files[0];
  g_auto(Record) record = {0};
  if (!store_read(shown, &record, error)) return FALSE;
  g_autofree char *folder = g_canonicalize_filename(shown, NULL);
  /* A script or a side may have been given by a relative path. */
  if (g_chdir(record.outset.directory) != 0)
    g_printerr("The folder in which the reduction ran is gone; trying from here.\n");
  g_autoptr(Options) recalled = recall_options(&record, options, error);
  g_autoptr(Task) task =
      recalled ? task_new_for(recall_input(&record), recalled, cancellable, error) : NULL;
  if (!task || !task_examine_patiently(task, error) ||
      !store_may_open(folder, (Identity){.symptom = task->judgement->symptom}, error))
    return FALSE;
  Referee referee = task_referee(task);
  referee.steadiness = record.standing.stats.steadiness;
  if (task->judgement->verdict == record.standing.stats.verdict)
    return write_report(task, &referee, &record, task->judgement, folder, shown, cancellable,
                        error);
  g_autofree char *explanation = explain_in_words(task);
  fputs(explanation, stderr);
  return FAIL(error, ERROR_INPUT,
              "the result in %s was %s, and no longer is; has the toolkit or the GPU changed?",
              shown, verdict_name(record.standing.stats.verdict));
}
