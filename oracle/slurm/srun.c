#include "oracle/slurm/srun.h"

#include "base/error.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the keeper waits for srun to end by itself, and then after SIGTERM. */
enum { GRACE_SECONDS = 5, TERM_SECONDS = 5 };

enum { SIGNALLED = 128, NOT_STARTED = 127, MOST_WORKERS = 4096 };

/* The number in the last of the options that `names` matches, or 0. */
static guint find_count(char **words, const char *names) {
  g_autofree char *line = g_strjoinv("\n", words);
  g_autofree char *pattern = g_strdup_printf("(?s).*(?:^|\n)(?:%s)[=\n]?(\\d+)", names);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *digits =
      g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
  return digits ? MIN(g_ascii_strtoull(digits, NULL, 10), MOST_WORKERS) : 0;
}

gboolean srun_plan(SrunPlan *self, const char *options, GError **error) {
  g_autofree char *found = g_find_program_in_path("srun");
  if (!found) return FAIL(error, ERROR_INPUT, "--slurm needs Slurm's srun, which is not on PATH");
  g_autofree char *line = g_strconcat("srun ", options, NULL);
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(line, NULL, &words, NULL))
    return FAIL(error, ERROR_INPUT, "--slurm %s: a quote is not closed", options);
  if (words[1] && *words[1] != '-')
    return FAIL(error, ERROR_INPUT,
                "--slurm %s: write only the options of srun, as in --slurm '-p gpu --gpus=1 -c 16'",
                options);
  self->options = g_strdupv(words + 1);
  self->workers = find_count(self->options, "-n|--ntasks");
  if (!self->workers)
    self->workers = find_count(self->options, "-N|--nodes") *
                    MAX(1, find_count(self->options, "--ntasks-per-node"));
  return TRUE;
}

void srun_plan_clear(SrunPlan *self) { g_clear_pointer(&self->options, g_strfreev); }

/* Our options come after the user's: of two options the later wins, and both win over the
 * environment. */
gboolean srun_start(Srun *self, const SrunPlan *plan, const char *program, GError **error) {
  g_autofree char *name = g_strdup_printf("cureduce-%08x%08x", g_random_int(), g_random_int());
  g_autofree char *naming = g_strconcat("--job-name=", name, NULL);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, program, "worker", "keeper", name, "srun", NULL);
  g_strv_builder_addv(words, (const char **)plan->options);
  g_strv_builder_add_many(words, "--nodes=1", "--ntasks=1", "--ntasks-per-node=1", "--input=all",
                          "--output=all", "--error=all", naming, program, "worker", "node", NULL);
  g_auto(GStrv) argv = g_strv_builder_end(words);
  int input, output, log;
  if (!g_spawn_async_with_pipes(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                NULL, NULL, &self->keeper, &output, &input, &log, error))
    return FALSE;
  self->channel = channel_new(WIRE_TO_WORKER, input, output, log);
  return TRUE;
}

static int shell_status(int status) {
  return WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

char *srun_end(Srun *self, gboolean running, int *status) {
  if (!running) kill(self->keeper, SIGTERM);
  channel_hang_up(self->channel, GRACE_SECONDS + TERM_SECONDS + 1);
  char *text = channel_take_stray(self->channel);
  g_clear_pointer(&self->channel, channel_free);
  while (waitpid(self->keeper, status, 0) < 0 && errno == EINTR) continue;
  *status = shell_status(*status);
  return text;
}

gboolean srun_was_cancelled(int status, const char *text) {
  return (status > SIGNALLED && status < SIGNALLED + SIGRTMIN) ||
         g_regex_match_simple("(?i)cancelled|revoked", text, 0, 0);
}

static void set_up_command(G_GNUC_UNUSED gpointer data) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Waits for srun to end, and returns its wait status. `signals` is a signalfd for SIGCHLD and
 * SIGTERM.
 *
 * The keeper shares its standard input with srun, and that hangs up when cureduce closes it or
 * dies. A running worker then ends by itself, but an srun that is still in the queue does not read
 * its input. So srun gets SIGTERM after a grace period, or as soon as the keeper does, and later
 * SIGKILL. */
static int wait_for_srun(GPid pid, int signals) {
  struct pollfd events[] = {{STDIN_FILENO, 0, 0}, {signals, POLLIN, 0}};
  int status = 0, next_signal = SIGTERM;
  for (gint64 due = G_MAXINT64; waitpid(pid, &status, WNOHANG) == 0;) {
    gint64 left = MAX(due - g_get_monotonic_time(), 0);
    poll(events, G_N_ELEMENTS(events), due == G_MAXINT64 ? -1 : (int)(left / 1000) + 1);
    gint64 now = g_get_monotonic_time();
    if (events[0].revents) {
      events[0].fd = -1;
      if (next_signal == SIGTERM) due = now + GRACE_SECONDS * G_TIME_SPAN_SECOND;
    }
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) > 0 && info.ssi_signo == SIGTERM &&
        next_signal == SIGTERM)
      due = now;
    if (now < due) continue;
    kill(pid, next_signal);
    due = next_signal == SIGTERM ? now + TERM_SECONDS * G_TIME_SPAN_SECOND : G_MAXINT64;
    next_signal = SIGKILL;
  }
  return status;
}

/* Blocks SIGCHLD and SIGTERM, and returns a descriptor to read them from. */
static int open_signals(void) {
  signal(SIGCHLD, SIG_DFL);
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  sigaddset(&set, SIGTERM);
  sigprocmask(SIG_BLOCK, &set, NULL);
  int signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
  if (signals >= 0) return signals;
  g_printerr("cannot wait for signals: %s\n", g_strerror(errno));
  _exit(NOT_STARTED);
}

void srun_keeper_main(const char *name, char **command) {
  setsid();
  int signals = open_signals();
  GPid pid;
  g_autoptr(GError) error = NULL;
  if (!g_spawn_async(NULL, command, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN,
                     set_up_command, NULL, &pid, &error)) {
    g_printerr("%s\n", error->message);
    _exit(NOT_STARTED);
  }
  int status = wait_for_srun(pid, signals);
  /* An srun that was killed leaves its job in the queue. */
  if (WIFSIGNALED(status))
    g_spawn_sync(NULL, (char *[]){"scancel", g_strconcat("--name=", name, NULL), NULL}, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                 NULL, NULL, NULL, NULL, NULL, NULL);
  _exit(shell_status(status));
}
