#include "oracle/script/runner.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

/* A candidate may take this many times as long as the input did, plus these seconds. */
enum { TIMEOUT_FACTOR = 10, TIMEOUT_SLACK = 2, MOST_TIMEOUT_SCALE = 16 };

/* A command that is killed from outside is run again. After this many kills in a row, the command
 * itself is taken to be the cause. */
enum { MOST_KILLS = 3 };

#define MIB (G_GUINT64_CONSTANT(1) << 20)

struct Runner {
  const OracleSettings *settings;
  const Scratch *scratch;
  TestLayout *layout;
  gboolean has_limits; /* FALSE while it is measuring */
  double seconds;      /* the longest run while it was measuring */
  Usage peak;
  double timeout;
  Usage limit;
  guint timeout_scale; /* doubles each time that it measures again after a timeout */
  int hung;            /* whether a run timed out since `has_limits` last changed; atomic */
};

static Usage measure_machine(const Runner *self) {
  g_autofree char *folder = scratch_path(self->scratch, NULL);
  struct statvfs disk = {0};
  gboolean known = statvfs(folder, &disk) == 0 && disk.f_blocks;
  return (Usage){memory_of_machine(), !known ? G_MAXINT64
                                      : disk.f_files && !disk.f_favail
                                          ? 0
                                          : (guint64)disk.f_bavail * disk.f_frsize};
}

Runner *runner_new(const OracleSettings *settings, const Scratch *scratch, TestLayout *layout) {
  Runner *self = g_new(Runner, 1);
  *self = (Runner){settings, scratch, layout, .timeout_scale = 1};
  runner_start_measuring(self);
  return self;
}

void runner_free(Runner *self) { g_free(self); }

/* Measuring again keeps a generous timeout, so that an input that ended before cannot block the run
 * for ever. */
void runner_start_measuring(Runner *self) {
  if (self->hung) self->timeout_scale = MIN(2 * self->timeout_scale, MOST_TIMEOUT_SCALE);
  Usage machine = measure_machine(self);
  self->limit = (Usage){machine.memory / 10 * 9, MAX(machine.disk / 10 * 9, MIB)};
  if (self->settings->timeout || self->has_limits)
    self->timeout =
        self->settings->timeout ? self->settings->timeout : MOST_TIMEOUT_SCALE * self->timeout;
  self->has_limits = self->hung = FALSE;
  self->seconds = 0;
}

/* One test's limit of memory or disk. All workers together leave half the machine free, unless the
 * input itself needs more. */
static guint64 limit_per_test(const Runner *self, guint64 peak, guint64 least, guint64 machine) {
  guint64 fair = machine / 2 / MAX(self->settings->workers, 1);
  return MAX(2 * peak + least, MIN(4 * peak + 1024 * MIB, fair));
}

void runner_derive_limits(Runner *self) {
  Usage machine = measure_machine(self);
  self->limit = (Usage){limit_per_test(self, self->peak.memory, 256 * MIB, machine.memory),
                        limit_per_test(self, self->peak.disk, MIB, machine.disk)};
  if (!self->settings->timeout)
    self->timeout = self->timeout_scale * (TIMEOUT_FACTOR * self->seconds + TIMEOUT_SLACK);
  self->has_limits = TRUE;
  self->hung = FALSE;
}

void test_folder_clear(TestFolder *self) { g_clear_pointer(&self->folder, folder_remove); }

void command_result_free(CommandResult *self) {
  g_free(self->stopped);
  g_free(self->output);
  g_clear_pointer(&self->printed, g_bytes_unref);
  g_free(self);
}

gboolean command_result_succeeded(const CommandResult *self) {
  return !self->status && !self->stopped;
}

char *command_result_describe(const CommandResult *self) {
  if (self->stopped) return g_strdup(self->stopped);
  return g_strdup_printf("%s %d", self->status < 0 ? "died of signal" : "exits with",
                         ABS(self->status));
}

static char *describe_stop(const Runner *self, const Exit *exit, Excess excess) {
  if (exit->timed_out) return g_strdup_printf("did not end within %g s", self->timeout);
  if (excess == EXCESS_PROCESSES)
    return g_strdup_printf("started %d processes", SUPERVISOR_MOST_PROCESSES);
  g_autofree char *size =
      g_format_size(excess == EXCESS_MEMORY ? self->limit.memory : self->limit.disk);
  return excess ? g_strdup_printf("took more than %s of %s", size,
                                  excess == EXCESS_MEMORY ? "memory" : "disk")
                : NULL;
}

static CommandResult *run_once(const TestFolder *self, const char *const *words, GError **error) {
  Runner *runner = self->runner;
  g_autoptr(Folder) work = g_build_filename(self->folder, "work", NULL);
  g_autoptr(Folder) temporary = g_build_filename(self->folder, "tmp", NULL);
  g_mkdir_with_parents(temporary, 0700);
  g_auto(TestPaths) paths = {0};
  if (!test_layout_write(runner->layout, self->test_case, work, &paths, self->cancellable, error))
    return NULL;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_addv(builder, (const char **)words);
  g_strv_builder_add(builder, paths.main);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_auto(GStrv) environment =
      g_environ_setenv(g_strdupv((char **)self->environment), "PWD", paths.start, TRUE);
  Command command = {(const char **)argv, paths.start, (const char **)environment,
                     .timeout = runner->timeout, .temporary = temporary};
  Budget budget = {self->folder, .limit = runner->limit};
  gint64 start = g_get_monotonic_time();
  g_autoptr(Exit) exit = process_run_within(&command, &budget, self->cancellable, error);
  if (!exit) return NULL;
  if (exit->timed_out) g_atomic_int_set(&runner->hung, TRUE);
  CommandResult run = {exit->status, describe_stop(runner, exit, budget.excess), exit->timed_out,
                       g_strchomp(g_steal_pointer(&exit->output)), NULL};
  if (!runner->has_limits) budget.peak.disk += test_layout_notice_writes(runner->layout);
  if (!runner->has_limits && !run.stopped) {
    double seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    runner->seconds = MAX(runner->seconds, seconds);
    runner->peak = (Usage){MAX(runner->peak.memory, budget.peak.memory),
                           MAX(runner->peak.disk, budget.peak.disk)};
  }
  return g_memdup2(&run, sizeof run);
}

static gboolean prepare(TestFolder *self, GError **error) {
  return self->folder || (self->folder = scratch_folder(self->runner->scratch, error));
}

/* The free disk is checked after the run's own files have been removed. */
CommandResult *test_folder_run(TestFolder *self, const char *const *words, GError **error) {
  if (!prepare(self, error)) return NULL;
  for (guint tries = 1;; tries++) {
    g_autoptr(CommandResult) run = run_once(self, words, error);
    if (!run) return NULL;
    if (!run->stopped && process_was_killed(run->status) && tries < MOST_KILLS) continue;
    if (!command_result_succeeded(run) &&
        measure_machine(self->runner).disk < self->runner->peak.disk + MIB)
      return FAIL_NULL(error, ERROR_DISK_FULL, "the disk of the temporary folder %s is full",
                       scratch_parent());
    return g_steal_pointer(&run);
  }
}

CommandResult *test_folder_run_shell(TestFolder *self, const char *command, gboolean prints,
                                     GError **error) {
  if (!prints)
    return test_folder_run(self, (const char *[]){"bash", "-c", command, "bash", NULL}, error);
  if (!prepare(self, error)) return NULL;
  g_autoptr(Folder) path = g_build_filename(self->folder, "printed", NULL);
  g_autofree char *line = g_strconcat("exec >\"$1\"; shift; ", command, NULL);
  g_autoptr(CommandResult) run =
      test_folder_run(self, (const char *[]){"bash", "-c", line, "bash", path, NULL}, error);
  if (!run) return NULL;
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  run->printed = file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
  return g_steal_pointer(&run);
}
