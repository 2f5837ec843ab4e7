#include "base/supervised.h"

#include "base/embedded.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* Returns a descriptor of the supervisor's executable, numbered above those that it will inherit;
 * or -1. The file is in memory, since many clusters let nothing run from their temporary
 * folders. */
static int load_program(void) {
  g_autoptr(GBytes) program =
      g_resource_lookup_data(embedded_get_resource(), "/supervisor", 0, NULL);
  gsize size;
  const void *bytes = g_bytes_get_data(program, &size);
  int file = memfd_create("supervisor", MFD_CLOEXEC);
  if (file < 0) return -1;
  int moved = write(file, bytes, size) == (gssize)size
                  ? fcntl(file, F_DUPFD_CLOEXEC, SUPERVISOR_LIFELINE + 1)
                  : -1;
  close(file);
  return moved;
}

/* GLib can start a session only through fork(), which copies our page tables and stalls every other
 * thread meanwhile. The supervisor starts with all signals blocked. Returns an errno value. */
static int spawn(GPid *pid, char **argv, const int *descriptors, char **environment) {
  int program = load_program();
  if (program < 0) return errno;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i <= SUPERVISOR_LIFELINE; i++)
    if (descriptors[i] < 0)
      posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", program);
  int failure = posix_spawn(pid, path, &actions, &attributes, argv, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(program);
  return failure;
}

gboolean supervisor_start(Supervisor *self, const char *const *words, const int *streams,
                          const char *const *environment, GError **error) {
  g_auto(GStrv) variables = g_get_environ();
  for (const char *const *entry = environment; entry && *entry; entry++) {
    g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
    variables = g_environ_setenv(variables, pair[0], pair[1], TRUE);
  }
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, "supervisor");
  g_strv_builder_addv(builder, (const char **)words);
  g_auto(GStrv) argv = g_strv_builder_end(builder);

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return FAIL(error, ERROR_MACHINERY, "cannot make a socket: %s", g_strerror(errno));
  int descriptors[] = {-1, -1, -1, ends[1]};
  if (streams) memcpy(descriptors, streams, SUPERVISOR_LIFELINE * sizeof *streams);
  int failure = spawn(&self->pid, argv, descriptors, variables);
  close(ends[1]);
  self->lifeline = ends[0];
  if (!failure) return TRUE;
  close(ends[0]);
  return FAIL(error, ERROR_MACHINERY, "cannot start a process: %s", g_strerror(failure));
}

void supervisor_stop(const Supervisor *self) { shutdown(self->lifeline, SHUT_WR); }

static void kill_session(GPid session) {
  g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
  for (const char *name; processes && (name = g_dir_read_name(processes));) {
    GPid pid = (GPid)g_ascii_strtoll(name, NULL, 10);
    GPid group = pid > 0 && getsid(pid) == session ? getpgid(pid) : 0;
    if (group > 1) kill(-group, SIGKILL);
  }
}

/* The supervisor is reaped last, so that its session id cannot have been reused. */
gboolean supervisor_end(const Supervisor *self, SupervisorReport *report) {
  supervisor_stop(self);
  gboolean reported = TEMP_FAILURE_RETRY(recv(self->lifeline, report, sizeof *report,
                                              MSG_WAITALL)) == sizeof *report;
  if (!reported) kill_session(self->pid);
  close(self->lifeline);
  TEMP_FAILURE_RETRY(waitpid(self->pid, NULL, 0));
  return reported;
}
