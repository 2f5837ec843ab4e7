#include "oracle/process.h"

#include "grammar/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum { KEPT_OUTPUT = 64 << 10 };
#define LARGEST_MESSAGE (G_GUINT64_CONSTANT(1) << 36)

/* GLib can start a process group only through fork(), which copies our page tables and stalls every
 * other thread meanwhile. A descriptor of -1 stands for /dev/null. */
static gboolean spawn(const Command *command, int input, int output, GPid *pid, GError **error) {
  g_auto(GStrv) environment = g_get_environ();
  for (const char *const *entry = command->environment; entry && *entry; entry++) {
    g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
    environment = g_environ_setenv(environment, pair[0], pair[1], TRUE);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const int streams[] = {input, output, output};
  for (int i = 0; i < 3; i++)
    if (streams[i] < 0)
      posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (command->folder) posix_spawn_file_actions_addchdir_np(&actions, command->folder);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  int failure = posix_spawnp(pid, command->argv[0], &actions, &attributes, (char **)command->argv,
                             environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return !failure ||
         FAIL(error, ERROR_MACHINERY, "cannot run %s: %s", command->argv[0], g_strerror(failure));
}

/* The group is killed before its leader is reaped, so that its number cannot have been reused. */
static int kill_and_reap(GPid pid) {
  int status = 0;
  kill(-pid, SIGKILL);
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

static gint64 deadline_after(double timeout) {
  return timeout > 0 ? g_get_monotonic_time() + (gint64)(timeout * G_USEC_PER_SEC) : G_MAXINT64;
}

static gboolean has_ended(GPid pid) {
  siginfo_t info = {0};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Reads what is there now. Returns FALSE once all writers have closed the pipe. */
static gboolean drain(int descriptor, GString *output) {
  char buffer[KEPT_OUTPUT];
  ssize_t count = read(descriptor, buffer, sizeof buffer);
  if (count > 0) g_string_append_len(output, buffer, count);
  if (output->len > KEPT_OUTPUT) g_string_erase(output, 0, output->len - KEPT_OUTPUT);
  return count != 0;
}

void exit_free(Exit *self) {
  g_free(self->output);
  g_free(self);
}

Exit *process_run(const Command *command, GCancellable *cancellable, GError **error) {
  int ends[2];
  if (!g_unix_open_pipe(ends, FD_CLOEXEC, error)) return NULL;
  GPid pid;
  gboolean started = spawn(command, -1, ends[1], &pid, error);
  close(ends[1]);
  if (!started) {
    close(ends[0]);
    return NULL;
  }
  g_unix_set_fd_nonblocking(ends[0], TRUE, NULL);

  /* The pipe's closing is the usual sign of the end, but a background job may hold it open, and the
   * command may close it early; so the process itself is looked at too. */
  g_autoptr(Exit) self = g_new0(Exit, 1);
  GString *output = g_string_new(NULL);
  gint64 deadline = deadline_after(command->timeout);
  gulong pause = 20;
  for (gboolean open = TRUE; !has_ended(pid) && !g_cancellable_is_cancelled(cancellable);) {
    if ((self->timed_out = g_get_monotonic_time() > deadline)) break;
    if (!open)
      g_usleep(pause = MIN(2 * pause, 10000));
    else if (poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 10) > 0)
      open = drain(ends[0], output);
  }
  self->status = kill_and_reap(pid);
  drain(ends[0], output);
  close(ends[0]);
  self->output = g_utf8_make_valid(output->str, output->len);
  g_string_free(output, TRUE);
  return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&self);
}

/* One end of a child's socket, during one exchange. */
typedef struct {
  int descriptor;
  gint64 deadline;
  GCancellable *cancellable;
  gboolean cancelled;
} Line;

static gboolean line_wait(Line *self, short events, GError **error) {
  struct pollfd wanted = {.fd = self->descriptor, .events = events};
  while (poll(&wanted, 1, self->deadline == G_MAXINT64 && !self->cancellable ? -1 : 50) <= 0) {
    gint64 now = g_get_monotonic_time();
    if (!self->cancelled && (self->cancelled = g_cancellable_is_cancelled(self->cancellable)))
      self->deadline = MIN(self->deadline, now + G_USEC_PER_SEC);
    if (now < self->deadline) continue;
    return !g_cancellable_set_error_if_cancelled(self->cancellable, error) &&
           FAIL(error, ERROR_TIMEOUT, "it did not answer in time");
  }
  return TRUE;
}

static gboolean line_transfer(Line *self, short direction, void *data, gsize size, GError **error) {
  for (char *at = data; size > 0;) {
    if (!line_wait(self, direction, error)) return FALSE;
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

static gboolean line_send(Line *self, GBytes *message, GError **error) {
  guint64 size = g_bytes_get_size(message);
  return line_transfer(self, POLLOUT, &size, sizeof size, error) &&
         line_transfer(self, POLLOUT, (void *)g_bytes_get_data(message, NULL), size, error);
}

static GBytes *line_receive(Line *self, GError **error) {
  guint64 size = 0;
  if (!line_transfer(self, POLLIN, &size, sizeof size, error)) return NULL;
  g_autofree void *data = size < LARGEST_MESSAGE ? g_try_malloc(size + 1) : NULL;
  if (!data) return FAIL_NULL(error, ERROR_DIED, "it sent an impossibly large message");
  if (!line_transfer(self, POLLIN, data, size, error)) return NULL;
  return g_bytes_new_take(g_steal_pointer(&data), size);
}

struct Child {
  GPid pid;
  int descriptor;
  gboolean owes_answer; /* to the request that warms it */
};

Child *child_start(const Command *command, GError **error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return FAIL_NULL(error, ERROR_MACHINERY, "cannot make a socket: %s", g_strerror(errno));
  Child child = {.descriptor = ends[0]};
  gboolean started = spawn(command, ends[1], -1, &child.pid, error);
  close(ends[1]);
  if (started) return g_memdup2(&child, sizeof child);
  close(ends[0]);
  return NULL;
}

static gpointer reap(gpointer pid) {
  kill_and_reap(GPOINTER_TO_INT(pid));
  return NULL;
}

void child_free(Child *self) {
  kill(-self->pid, SIGKILL);
  g_thread_unref(g_thread_new("reaping", reap, GINT_TO_POINTER(self->pid)));
  close(self->descriptor);
  g_free(self);
}

GBytes *child_call(Child *self, GBytes *request, double timeout, GCancellable *cancellable,
                   GError **error) {
  Line line = {self->descriptor, deadline_after(timeout), cancellable, FALSE};
  g_autoptr(GBytes) owed = self->owes_answer ? line_receive(&line, error) : NULL;
  if (self->owes_answer && !owed) return NULL;
  self->owes_answer = FALSE;
  return line_send(&line, request, error) ? line_receive(&line, error) : NULL;
}

static gpointer end_with_parent(G_GNUC_UNUSED gpointer data) {
  while (poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, -1) <= 0) continue;
  _exit(0);
}

void child_serve(ChildHandler *handler, gpointer data) {
  g_thread_unref(g_thread_new("watch", end_with_parent, NULL));
  Line line = {STDIN_FILENO, G_MAXINT64, NULL, FALSE};
  for (;;) {
    g_autoptr(GBytes) request = line_receive(&line, NULL);
    g_autoptr(GBytes) answer = request ? handler(request, data) : NULL;
    if (!answer || !line_send(&line, answer, NULL)) _exit(0);
  }
}

struct ChildPool {
  GStrv argv, environment;
  char *folder;
  GAsyncQueue *idle;
  GThread *warming; /* or NULL */
  GBytes *first_request;
  guint wanted;
  int closing;
};

ChildPool *child_pool_new(const Command *command) {
  ChildPool *self = g_new0(ChildPool, 1);
  self->argv = g_strdupv((char **)command->argv);
  self->environment = g_strdupv((char **)command->environment);
  self->folder = g_strdup(command->folder);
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
                     .environment = (const char *const *)self->environment};
  return child_start(&command, error);
}

static gpointer warm(gpointer data) {
  ChildPool *self = data;
  for (guint i = 0; i < self->wanted && !g_atomic_int_get(&self->closing); i++) {
    g_autoptr(Child) child = start_pooled(self, NULL);
    if (!child || !line_send(&(Line){child->descriptor, deadline_after(1), NULL, FALSE},
                             self->first_request, NULL))
      break;
    child->owes_answer = TRUE;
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

GBytes *child_pool_call(ChildPool *self, GBytes *request, double timeout, GCancellable *cancellable,
                        GError **error) {
  if (g_cancellable_set_error_if_cancelled(cancellable, error)) return NULL;
  g_autoptr(Child) child = g_async_queue_try_pop(self->idle);
  if (!child && !(child = start_pooled(self, error))) return NULL;
  GBytes *answer = child_call(child, request, timeout, cancellable, error);
  if (answer) g_async_queue_push_front(self->idle, g_steal_pointer(&child));
  return answer;
}
