#include "base/process.h"

#include "base/error.h"
#include "base/supervised.h"
#include "base/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <malloc.h>
#include <sys/socket.h>
#include <sys/time.h>

enum { KEPT_OUTPUT = 64 << 10, DYING_MILLISECONDS = 5000 };
#define LARGEST_MESSAGE (G_GUINT64_CONSTANT(1) << 36)

/* The variables that a command gets on top of ours, each as NAME=VALUE. */
static GStrv added_environment(const Command *command) {
  GStrv variables = g_strdupv((char **)command->environment);
  return command->temporary ? g_environ_setenv(variables, "TMPDIR", command->temporary, TRUE)
                            : variables;
}

static gboolean start(Supervisor *supervisor, const Command *command, const Budget *budget,
                      int input, int output, GError **error) {
  g_autofree char *memory = g_strdup_printf("%" G_GUINT64_FORMAT, budget->limit.memory);
  g_autofree char *disk = g_strdup_printf("%" G_GUINT64_FORMAT, budget->limit.disk);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "run", command->folder ? command->folder : "",
                          budget->folder ? budget->folder : "", memory, disk, NULL);
  g_strv_builder_addv(builder, (const char **)command->argv);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_auto(GStrv) environment = added_environment(command);
  return supervisor_start(supervisor, (const char **)words, (int[]){input, output, output},
                          (const char **)environment, error);
}

static gboolean finish(const Supervisor *supervisor, const char *program, SupervisorReport *report,
                       GError **error) {
  if (!supervisor_end(supervisor, report))
    return FAIL(error, ERROR_MACHINERY, "the process that watched %s was killed", program);
  return !report->failure ||
         FAIL(error, ERROR_MACHINERY, "cannot run %s: %s", program, g_strerror(report->failure));
}

gboolean process_was_killed(int status) {
  return status == -SIGKILL || status == -SIGTERM || status == -SIGINT || status == -SIGHUP;
}

/* A Timer counts down a time limit, leaving out time in which cureduce was suspended, as by Ctrl-Z
 * or a scheduler. Its owner checks it at least every TICK. So a gap longer than LONGEST_GAP between
 * two checks was a suspension, and counts as only that much. Both are in microseconds. */
enum { TICK = G_USEC_PER_SEC / 20, LONGEST_GAP = G_USEC_PER_SEC / 5 };

typedef struct {
  gint64 left; /* G_MAXINT64 if there is no limit */
  gint64 seen; /* the time of the last check */
} Timer;

static Timer timer_start(double timeout) {
  return (Timer){timeout > 0 ? (gint64)(timeout * G_USEC_PER_SEC) : G_MAXINT64,
                 g_get_monotonic_time()};
}

/* How many milliseconds a wait may last before the timer needs a check; -1 if it never does. */
static int timer_next_check(const Timer *self) {
  return self->left == G_MAXINT64 ? -1 : (int)((CLAMP(self->left, 0, TICK) + 999) / 1000);
}

static gboolean timer_is_up(Timer *self) {
  gint64 now = g_get_monotonic_time();
  if (self->left != G_MAXINT64) self->left -= MIN(now - self->seen, LONGEST_GAP);
  self->seen = now;
  return self->left <= 0;
}

/* Reads what the pipe has now, and keeps the last KEPT_OUTPUT bytes. Returns FALSE once all writers
 * have closed the pipe. */
static gboolean drain(int descriptor, GString *output) {
  char buffer[KEPT_OUTPUT];
  ssize_t count = read(descriptor, buffer, sizeof buffer);
  if (count > 0) g_string_append_len(output, buffer, count);
  if (output->len <= KEPT_OUTPUT) return count != 0;
  /* Cut at the start of a line if one is near: half of a private path could not be recognized and
   * hidden later. */
  gsize cut = output->len - KEPT_OUTPUT;
  const char *end = memchr(output->str + cut, '\n', KEPT_OUTPUT / 2);
  g_string_erase(output, 0, end ? end + 1 - output->str : (gssize)cut);
  return TRUE;
}

void exit_free(Exit *self) {
  g_free(self->output);
  g_free(self);
}

Exit *process_run(const Command *command, GCancellable *cancellable, GError **error) {
  return process_run_within(command, &(Budget){0}, cancellable, error);
}

Exit *process_run_within(const Command *command, Budget *budget, GCancellable *cancellable,
                         GError **error) {
  int ends[2];
  if (!g_unix_open_pipe(ends, FD_CLOEXEC, error)) return NULL;
  Supervisor supervisor;
  gboolean started = start(&supervisor, command, budget, -1, ends[1], error);
  close(ends[1]);
  if (!started) {
    close(ends[0]);
    return NULL;
  }
  g_unix_set_fd_nonblocking(ends[0], TRUE, NULL);

  g_autoptr(Exit) self = g_new0(Exit, 1);
  GString *output = g_string_new(NULL);
  Timer timer = timer_start(command->timeout);
  struct pollfd events[] = {{.fd = supervisor.lifeline, .events = POLLIN},
                            {.fd = ends[0], .events = POLLIN}};
  while (!events[0].revents && !g_cancellable_is_cancelled(cancellable) && !self->timed_out) {
    wait_for_descriptors(events, 2, timer_next_check(&timer), cancellable);
    if (events[1].revents && !drain(ends[0], output)) events[1].fd = -1;
    self->timed_out = !events[0].revents && timer_is_up(&timer);
  }
  SupervisorReport report;
  gboolean ended = finish(&supervisor, command->argv[0], &report, error);
  drain(ends[0], output);
  close(ends[0]);
  self->output = g_utf8_make_valid(output->str, output->len);
  g_string_free(output, TRUE);
  if (!ended || g_cancellable_set_error_if_cancelled(cancellable, error)) return NULL;
  self->status = report.status;
  budget->peak = report.peak;
  budget->excess = report.excess;
  return g_steal_pointer(&self);
}

/* One end of a child's socket, during one exchange. */
typedef struct {
  int descriptor;
  Timer timer;
  GCancellable *cancellable;
  gboolean cancelled;
} Connection;

static gboolean connection_wait(Connection *self, short events, GError **error) {
  struct pollfd wanted = {.fd = self->descriptor, .events = events};
  while (!wait_for_descriptors(&wanted, 1, timer_next_check(&self->timer),
                               self->cancelled ? NULL : self->cancellable)) {
    gboolean is_up = timer_is_up(&self->timer);
    if (!self->cancelled && (self->cancelled = g_cancellable_is_cancelled(self->cancellable)))
      self->timer.left = MIN(self->timer.left, G_USEC_PER_SEC);
    if (!is_up) continue;
    return !g_cancellable_set_error_if_cancelled(self->cancellable, error) &&
           FAIL(error, ERROR_TIMEOUT, "it did not answer in time");
  }
  return TRUE;
}

static gboolean connection_transfer(Connection *self, short direction, void *data, gsize size,
                                    GError **error) {
  for (char *at = data; size > 0;) {
    if (!connection_wait(self, direction, error)) return FALSE;
    ssize_t count = direction == POLLIN
                        ? recv(self->descriptor, at, size, MSG_DONTWAIT)
                        : send(self->descriptor, at, size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (count <= 0) return FAIL(error, ERROR_DIED, "it died");
    at += count;
    size -= count;
  }
  return TRUE;
}

static gboolean connection_send(Connection *self, GBytes *message, GError **error) {
  guint64 size = g_bytes_get_size(message);
  return connection_transfer(self, POLLOUT, &size, sizeof size, error) &&
         connection_transfer(self, POLLOUT, (void *)g_bytes_get_data(message, NULL), size, error);
}

static GBytes *connection_receive(Connection *self, GError **error) {
  guint64 size = 0;
  if (!connection_transfer(self, POLLIN, &size, sizeof size, error)) return NULL;
  g_autofree void *data = size < LARGEST_MESSAGE ? g_try_malloc(size + 1) : NULL;
  if (!data) return FAIL_NULL(error, ERROR_DIED, "it sent an impossibly large message");
  if (!connection_transfer(self, POLLIN, data, size, error)) return NULL;
  return g_bytes_new_take(g_steal_pointer(&data), size);
}

struct Child {
  Supervisor supervisor; /* its pid is 0 once it has ended */
  char *program;
  int descriptor;
  gboolean answer_pending; /* its answer to the warm-up request is still to be read */
};

Child *child_start(const Command *command, GError **error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return FAIL_NULL(error, ERROR_MACHINERY, "cannot make a socket: %s", g_strerror(errno));
  Child child = {.descriptor = ends[0]};
  gboolean started = start(&child.supervisor, command, &(Budget){.limit.memory = command->memory},
                           ends[1], -1, error);
  close(ends[1]);
  if (!started) {
    close(ends[0]);
    return NULL;
  }
  child.program = g_path_get_basename(command->argv[0]);
  return g_memdup2(&child, sizeof child);
}

static gpointer reap(gpointer supervisor) {
  supervisor_end(supervisor, &(SupervisorReport){0});
  g_free(supervisor);
  return NULL;
}

void child_free(Child *self) {
  if (self->supervisor.pid) {
    supervisor_stop(&self->supervisor);
    g_thread_unref(
        g_thread_new("reaping", reap, g_memdup2(&self->supervisor, sizeof self->supervisor)));
  }
  close(self->descriptor);
  g_free(self->program);
  g_free(self);
}

/* A child that has closed its socket is about to end, and its exit status tells whether it crashed
 * or was killed from outside. */
static void explain_death(Child *self, GError **error) {
  Supervisor supervisor = self->supervisor;
  gboolean ended = poll(&(struct pollfd){.fd = supervisor.lifeline, .events = POLLIN}, 1,
                        DYING_MILLISECONDS) > 0;
  self->supervisor.pid = 0;
  SupervisorReport report;
  if (!finish(&supervisor, self->program, &report, error)) return;
  if (report.excess == EXCESS_MEMORY)
    g_set_error(error, CUREDUCE_ERROR, ERROR_MEMORY, "it took too much memory");
  else if (report.status == -SIGPROF)
    g_set_error(error, CUREDUCE_ERROR, ERROR_TIMEOUT, "it took too much processor time");
  else if (ended && process_was_killed(report.status))
    g_set_error(error, CUREDUCE_ERROR, ERROR_MACHINERY,
                "a worker (%s) was killed by signal %d; is the machine out of memory?",
                self->program, -report.status);
  else
    g_set_error(error, CUREDUCE_ERROR, ERROR_DIED, "it died");
}

static GBytes *exchange(Child *self, Connection *connection, GBytes *request, GError **error) {
  g_autoptr(GBytes) pending = self->answer_pending ? connection_receive(connection, error) : NULL;
  if (self->answer_pending && !pending) return NULL;
  self->answer_pending = FALSE;
  return connection_send(connection, request, error) ? connection_receive(connection, error) : NULL;
}

GBytes *child_call(Child *self, GBytes *request, double timeout, GCancellable *cancellable,
                   GError **error) {
  Connection connection = {self->descriptor, timer_start(timeout), cancellable, FALSE};
  g_autoptr(GError) failure = NULL;
  GBytes *answer = exchange(self, &connection, request, &failure);
  if (self->supervisor.pid && g_error_matches(failure, CUREDUCE_ERROR, ERROR_DIED))
    explain_death(self, error);
  else if (failure)
    g_propagate_error(error, g_steal_pointer(&failure));
  return answer;
}

void child_serve(ChildHandler *handler, gpointer data) {
  Connection connection = {STDIN_FILENO, timer_start(0), NULL, FALSE};
  for (;;) {
    g_autoptr(GBytes) request = connection_receive(&connection, NULL);
    g_autoptr(GBytes) answer = request ? handler(request, data) : NULL;
    if (!answer || !connection_send(&connection, answer, NULL)) _exit(0);
  }
}

void child_limit_processor_time(double seconds) {
  gint64 microseconds = (gint64)(seconds * G_USEC_PER_SEC);
  struct itimerval timer = {
      .it_value = {microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC}};
  setitimer(ITIMER_PROF, &timer, NULL);
}

void child_keep_freed_memory(void) {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

struct ChildPool {
  GStrv argv, environment;
  char *folder;
  guint64 memory;
  GAsyncQueue *idle;
  GThread *warming; /* or NULL */
  GBytes *first_request;
  guint wanted;
  int closing;
};

ChildPool *child_pool_new(const Command *command) {
  ChildPool *self = g_new0(ChildPool, 1);
  self->argv = g_strdupv((char **)command->argv);
  self->environment = added_environment(command);
  self->folder = g_strdup(command->folder);
  self->memory = command->memory;
  self->idle = g_async_queue_new();
  return self;
}

void child_pool_free(ChildPool *self) {
  g_atomic_int_set(&self->closing, TRUE);
  if (self->warming) g_thread_join(self->warming);
  g_clear_pointer(&self->first_request, g_bytes_unref);
  for (Child *child; (child = g_async_queue_try_pop(self->idle));) child_free(child);
  g_async_queue_unref(self->idle);
  g_strfreev(self->argv);
  g_strfreev(self->environment);
  g_free(self->folder);
  g_free(self);
}

static Child *start_pooled(const ChildPool *self, GError **error) {
  Command command = {.argv = (const char *const *)self->argv,
                     .folder = self->folder,
                     .environment = (const char *const *)self->environment,
                     .memory = self->memory};
  return child_start(&command, error);
}

static gpointer warm(gpointer data) {
  ChildPool *self = data;
  for (guint i = 0; i < self->wanted && !g_atomic_int_get(&self->closing); i++) {
    g_autoptr(Child) child = start_pooled(self, NULL);
    if (!child || !connection_send(&(Connection){child->descriptor, timer_start(1), NULL, FALSE},
                                   self->first_request, NULL))
      break;
    child->answer_pending = TRUE;
    g_async_queue_push(self->idle, g_steal_pointer(&child));
  }
  return NULL;
}

void child_pool_warm(ChildPool *self, guint count, GBytes *request) {
  g_return_if_fail(!self->warming);
  self->wanted = count;
  self->first_request = g_bytes_ref(request);
  self->warming = g_thread_new("warming", warm, self);
}

Child *child_pool_take(ChildPool *self, GError **error) {
  Child *idle = g_async_queue_try_pop(self->idle);
  return idle ? idle : start_pooled(self, error);
}

void child_pool_give_back(ChildPool *self, Child *child) {
  g_async_queue_push_front(self->idle, child);
}

GBytes *child_pool_call(ChildPool *self, GBytes *request, double timeout, GCancellable *cancellable,
                        GError **error) {
  if (g_cancellable_set_error_if_cancelled(cancellable, error)) return NULL;
  g_autoptr(Child) child = child_pool_take(self, error);
  if (!child) return NULL;
  GBytes *answer = child_call(child, request, timeout, cancellable, error);
  if (answer) child_pool_give_back(self, g_steal_pointer(&child));
  return answer;
}
