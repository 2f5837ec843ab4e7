#include "cli/reduce.h"

#include "cli/display.h"
#include "cli/explain.h"
#include "cli/report.h"
#include "grammar/error.h"
#include "reducer/format.h"
#include "reducer/keep.h"

#include <stdio.h>

enum { SHOWN_LINES = 40, QUICK_TEST_SECONDS = 2 };

typedef struct {
  Task *task;
  char *folder;
  Store *store;
  Witness best;
  Standing *standing; /* its case is the best one, once it has followed all changes */
  guint followed;
  double earlier_seconds;
  Display display;
} Reduction;

static void digest_text(GChecksum *digest, const char *text, gsize length) {
  g_checksum_update(digest, (const guchar *)&length, sizeof length);
  g_checksum_update(digest, (const guchar *)text, length);
}

/* All that the user gave and that decides verdicts. */
static char *identify(const Task *task) {
  g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
  g_autofree char *options = options_format(task->options, &task->settings);
  g_autofree char *script = NULL;
  gsize script_length = 0;
  if (task->options->oracle)
    g_file_get_contents(task->options->oracle, &script, &script_length, NULL);
  g_autofree char *mode = g_strdup_printf("%s %d %s", options, task->options->no_guards,
                                          task->input->launch ? task->input->launch->text : "");
  digest_text(digest, mode, strlen(mode));
  digest_text(digest, script ? script : "", script_length);
  Script commands = task->script;
  commands.path = NULL;
  g_autofree char *inline_text = script_text(&commands);
  if (*inline_text) digest_text(digest, inline_text, strlen(inline_text));
  for (char **word = task->options->arguments; word && *word; word++)
    digest_text(digest, *word, strlen(*word));
  const char *recording = task->options->recording;
  if (recording) digest_text(digest, recording, strlen(recording));
  g_autoptr(GPtrArray) files = case_files(task->input->subject, NULL);
  for (guint i = 0; i < files->len; i++) {
    const Source *file = files->pdata[i];
    digest_text(digest, file->name, strlen(file->name));
    digest_text(digest, file->text, file->length);
  }
  return g_strdup(g_checksum_get_string(digest));
}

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

static void update_stats(Reduction *self) {
  Stats *stats = &self->standing->stats;
  stats->verdict = self->best.judgement->verdict;
  stats->stage = self->best.judgement->stage;
  stats->tokens_after = self->best.measure.tokens;
  stats->seconds = self->earlier_seconds +
                   (double)(g_get_monotonic_time() - self->task->started) / G_USEC_PER_SEC;
}

static gboolean save(Reduction *self) {
  Standing *standing = self->standing;
  update_stats(self);
  case_unref(standing->best);
  standing->best = case_ref(self->best.subject);
  Milestone now = {standing->stats.seconds, standing->stats.tokens_after};
  g_array_append_val(standing->history, now);
  return store_save(self->store, standing);
}

static gboolean take_progress(const Progress *progress, gpointer data) {
  Reduction *self = data;
  Stats *stats = &self->standing->stats;
  while (self->followed < progress->changes->len)
    standing_follow(self->standing, progress->changes->pdata[self->followed++]);
  stats->tally = progress->tally;
  update_stats(self);
  display_update(&self->display, stats, progress->pass);
  double limit = self->task->options->max_time;
  return (!progress->improved || save(self)) &&
         (!limit || stats->seconds - self->earlier_seconds < limit) &&
         !g_cancellable_is_cancelled(self->task->cancellable);
}

/* Makes `subject` the best case, if it shows the failure. */
static gboolean adopt(Reduction *self, Case *subject, gboolean *adopted, GCancellable *cancellable,
                      GError **error) {
  Oracle *oracle = self->task->oracle;
  Answer answer;
  Judgement *judgement = NULL;
  g_autoptr(Judgement) goal = judgement_expect_at(self->best.judgement, 0, 0);
  self->standing->stats.tally.calls++;
  if (!oracle->test(oracle, subject, goal, &answer, &judgement, cancellable, error)) return FALSE;
  if (!(*adopted = answer == ANSWER_FAILS)) return TRUE;
  witness_clear(&self->best);
  self->best = (Witness){case_ref(subject), judgement, measure_case(subject)};
  return TRUE;
}

static gboolean resume(Reduction *self, GError **error) {
  gboolean stored = store_load(self->store, self->task->subject, self->standing);
  if (!stored) *self->standing = standing_start(self->task->subject);
  self->earlier_seconds = self->standing->stats.seconds;
  /* The input was judged, and a script was also tried on empty files. */
  self->standing->stats.tally.calls += self->task->lab ? 1 : 2;
  gboolean adopted = FALSE;
  if (!stored || !adopt(self, self->standing->best, &adopted, self->task->cancellable, error))
    return !stored;
  if (!adopted)
    return FAIL(error, ERROR_INPUT,
                "the result in %s no longer shows the failure; has the toolkit or the GPU changed? "
                "Choose another folder with -o",
                self->folder);
  g_printerr("Resuming from %" G_GUINT64_FORMAT " tokens in %s\n", self->best.measure.tokens,
             self->folder);
  return TRUE;
}

/* A run that was told to stop does this too, if a test is quick. */
static gboolean tidy(Reduction *self, GError **error) {
  if (!self->standing->stats.finished && self->task->judgement->seconds > QUICK_TEST_SECONDS)
    return TRUE;
  g_autoptr(Case) indented = format_case(self->best.subject);
  g_autoptr(Case) formatted = keep_restore(self->best.subject, indented);
  gboolean adopted = FALSE;
  if (!adopt(self, formatted, &adopted, NULL, error)) return FALSE;
  if (adopted) return TRUE;
  g_autoptr(Case) plain = case_ref(self->best.subject);
  if (!adopt(self, plain, &adopted, NULL, error)) return FALSE;
  g_printerr(adopted ? "The failure depends on the layout, so the result is not indented.\n"
                     : "Warning: the result did not fail when it was tested once more; the failure "
                       "is flaky.\n");
  return TRUE;
}

static gboolean shrink(Reduction *self, GError **error) {
  if (!resume(self, error)) return FALSE;
  save(self);
  if (self->task->lab && self->task->lab->device) device_prepare_spare(self->task->lab->device);

  self->display = display_start(&self->standing->stats);
  SearchSettings settings = {self->task->oracle, self->task->options->jobs, take_progress, self,
                             self->task->cancellable};
  gboolean ok = search_run(&settings, &self->best, &self->standing->stats.tally,
                           &self->standing->stats.finished, error);
  display_end(&self->display);
  ok = ok && tidy(self, error);
  save(self);
  return ok;
}

static void print_summary(const Reduction *self, const char *notes) {
  const Stats *stats = &self->standing->stats;
  g_autoptr(GPtrArray) files = case_files(self->best.subject, notes);
  const Source *main = files->pdata[0];
  if (source_line(main, main->length) <= SHOWN_LINES) printf("\n%s\n", main->text);
  g_autofree char *time = display_time(stats->seconds);
  g_autofree char *path = g_build_filename(self->folder, main->name, NULL);
  printf("%s from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
         " tokens in %s and %" G_GUINT64_FORMAT " tests; verdict: %s\nResult: %s\n",
         stats->finished ? "Reduced" : "Stopped early, reduced", stats->tokens_before,
         stats->tokens_after, time, stats->tally.calls, verdict_name(stats->verdict), path);
  if (!stats->finished) printf("Run the same command again to carry on.\n");
}

int reduce_run(Task *task, GError **error) {
  g_autofree char *folder = options_result_folder(task->options), *identity = identify(task);
  if (!store_may_open(folder, identity, error) || !task_examine(task, error)) return EXIT_BAD_INPUT;
  g_autofree char *explanation = explain_in_words(task);
  fputs(explanation, stderr);
  if (task_status(task) == EXIT_NO_FAILURE) g_printerr("There is no failure to reduce.\n");
  if (task_status(task) != EXIT_SUCCESS) return task_status(task);

  g_autofree char *notes = format_notes(task);
  g_auto(Record) record = {.outset = describe_outset(task, notes)};
  Reduction self = {task, folder, store_open(folder, identity, notes, &record.outset, error),
                    .standing = &record.standing};
  if (!self.store) return EXIT_BAD_INPUT;
  self.best = witness_copy(&(Witness){task->subject, task->judgement, measure_case(task->subject)});
  gboolean ok = shrink(&self, error);
  if (store_close(self.store, ok ? error : NULL) && ok) {
    print_summary(&self, notes);
    fflush(stdout);
    report_after_reduction(task, &record, self.best.judgement, folder);
  }
  witness_clear(&self.best);
  return EXIT_SUCCESS;
}
