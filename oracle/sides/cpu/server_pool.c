#include "oracle/sides/cpu/server_pool.h"

#include "base/process.h"
#include "oracle/sides/cpu/background_build.h"
#include "oracle/sides/cpu/embedded_paths.h"

/* The server counts processor time, which on a busy machine passes much slower than the clock's. */
enum { WAIT_FACTOR = 20, WAIT_SECONDS = 60 };

static const char *const SERVER_FLAGS[] = {"-xc",
                                           "-c",
                                           "-O1",
                                           "-w",
                                           "-pipe",
                                           "-fPIE",
                                           "-D_GNU_SOURCE",
                                           "-U_FORTIFY_SOURCE",
                                           "-fno-strict-aliasing",
                                           "-fno-omit-frame-pointer",
                                           NULL};

struct ServerPool {
  HostCompiler *compiler;
  const Scratch *scratch;
  BackgroundBuild *build;
  ChildPool *children; /* once the program is built */
};

/* One source file of the server, being compiled. */
typedef struct {
  GStrvBuilder *command;
  BuildStep step;
  GError *error;
  GThread *thread;
} Compilation;

static gpointer compile(gpointer data) {
  Compilation *self = data;
  build_step_run_retrying(&self->step, self->command, &self->error);
  return NULL;
}

static Compilation *compilation_start(const char *program, const char *file, BuildStep step) {
  Compilation *self = g_new(Compilation, 1);
  *self = (Compilation){.command = build_command_new(program, SERVER_FLAGS), .step = step};
  g_strv_builder_add(self->command, file);
  self->thread = g_thread_new("server", compile, self);
  return self;
}

/* Waits for a compilation and frees it. Passes on what went wrong, unless an earlier one did. */
static void compilation_finish(Compilation *self, BuildStep *step, GError **error) {
  g_thread_join(self->thread);
  if (!*error) *error = g_steal_pointer(&self->error);
  if (!step->unsupported) step->unsupported = g_steal_pointer(&self->step.unsupported);
  g_clear_error(&self->error);
  g_free(self->step.unsupported);
  g_strv_builder_unref(self->command);
  g_free(self);
}

/* Compiles the server's files, and adds their objects to `link`. Every run waits for this, so all
 * are compiled at once. */
static gboolean compile_all(const ServerPool *self, BuildStep *step, GStrvBuilder *link,
                            GError **error) {
  g_autofree char *path = scratch_path(self->scratch, CPU_FILES "/server");
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  g_autoptr(GPtrArray) compilations = g_ptr_array_new();
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    if (!g_str_has_suffix(name, ".c")) continue;
    g_autofree char *file = g_build_filename(path, name, NULL);
    g_ptr_array_add(compilations,
                    compilation_start(host_compiler_program(self->compiler), file, *step));
    g_autofree char *object = g_strdup_printf("%.*so", (int)strlen(name) - 1, name);
    g_strv_builder_add(link, object);
  }
  for (guint i = 0; i < compilations->len; i++)
    compilation_finish(compilations->pdata[i], step, error);
  return !*error && !step->unsupported;
}

static void build_server(gpointer data, BuildStep *step, GError **error) {
  ServerPool *self = data;
  if (!host_compiler_await(self->compiler, &step->unsupported, error)) return;
  g_autofree char *server = g_build_filename(step->folder, "server", NULL);
  const char *flags[] = {"-rdynamic", "-Wl,--as-needed", "-o", server, NULL};
  g_autoptr(GStrvBuilder) link = build_command_new(host_compiler_program(self->compiler), flags);
  if (!compile_all(self, step, link, error)) return;
  /* Kernels take their helpers for 128-bit arithmetic from libgcc_s. */
  g_strv_builder_add_many(link, "-ldl", "-Wl,--no-as-needed", "-lgcc_s", "-Wl,--as-needed", NULL);
  if (!build_step_run_retrying(step, link, error)) return;
  const char *argv[] = {server, NULL};
  const char *environment[] = {"LD_BIND_NOW=1", NULL}; /* bind once, and not in every fork */
  self->children = child_pool_new(&(Command){.argv = argv, .environment = environment});
}

ServerPool *server_pool_new(HostCompiler *compiler, const Scratch *scratch, GCancellable *closing) {
  ServerPool *self = g_new(ServerPool, 1);
  *self = (ServerPool){.compiler = compiler, .scratch = scratch};
  self->build = background_build_start(build_server, self, scratch, closing);
  return self;
}

void server_pool_free(ServerPool *self) {
  g_autofree char *unsupported = NULL;
  if (background_build_await(self->build, &unsupported, NULL)) child_pool_free(self->children);
  background_build_free(self->build);
  g_free(self);
}

GBytes *server_pool_call(ServerPool *self, GBytes *request, double timeout, char **unsupported,
                         GCancellable *cancellable, GError **error) {
  if (!background_build_await(self->build, unsupported, error)) return NULL;
  double limit = timeout > 0 ? WAIT_FACTOR * timeout + WAIT_SECONDS : 0;
  GBytes *answer = child_pool_call(self->children, request, limit, cancellable, error);
  if (!answer) g_prefix_error(error, "the cpu side's server: ");
  return answer;
}
