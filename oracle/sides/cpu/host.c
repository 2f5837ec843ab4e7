#include "oracle/sides/cpu/host.h"

#include "base/error.h"
#include "oracle/sides/cpu/embedded_paths.h"
#include "oracle/sides/cpu/expand.h"
#include "oracle/sides/cpu/includes.h"
#include "oracle/sides/run_compiler.h"

#include <glib/gstdio.h>

enum { COMPILE_SECONDS = 120, OWN_BUILD_TRIES = 3 };

static const char COMMON_CHECKS[] =
    "-fsanitize=address,alignment,bool,builtin,enum,float-cast-overflow,"
    "integer-divide-by-zero,return,shift,signed-integer-overflow,unreachable";

/* A family of compilers. Its flags for the guards also tell whether a compiler belongs to it. They
 * make every check a call, which compiles faster and lets the server see each access. */
typedef struct {
  const char *command;
  gboolean is_clang;
  const char *flags[8], *guards[12];
} Family;

static const Family FAMILIES[] = {
    {"clang++",
     TRUE,
     {"-Wno-c++11-narrowing", "-Wno-register", "-fbracket-depth=2048", "-fno-addrsig"},
     {COMMON_CHECKS, "-fsanitize=array-bounds", "-fsanitize-recover=address", "-mllvm",
      "-asan-instrumentation-with-call-threshold=0", "-fsanitize-address-use-after-scope"}},
    {"g++",
     FALSE,
     {"-fpermissive", "-Wno-narrowing", "-fno-use-linker-plugin", "-fno-gnu-unique"},
     {COMMON_CHECKS, "-fsanitize=bounds-strict", "-fsanitize-recover=address",
      "--param=asan-instrumentation-with-call-threshold=0"}},
};

static const char *const CANDIDATE_FLAGS[] = {"-std=c++17",
                                              "-O0",
                                              "-g1",
                                              "-gdwarf-4",
                                              "-w",
                                              "-pipe",
                                              "-fPIC",
                                              "-fvisibility=hidden",
                                              "-fno-builtin",
                                              "-ffp-contract=off",
                                              "-fno-omit-frame-pointer",
                                              "-fno-stack-protector",
                                              "-fno-exceptions",
                                              "-fno-threadsafe-statics",
                                              "-fno-asynchronous-unwind-tables",
                                              "-U_FORTIFY_SOURCE",
                                              NULL};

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

/* Precompiling pays only for the system headers that many candidates share. */
enum { USES_BEFORE_PRECOMPILING = 4, MOST_PRECOMPILED = 8 };

typedef struct Setting Setting;

/* The shim and some #include lines, as a header that is precompiled in the background. */
typedef struct {
  const Setting *setting;
  char *includes, *path;
  guint uses;
  GThread *precompiler;
  gint is_ready; /* atomic */
} Prelude;

/* What is made once for each set of flags. */
struct Setting {
  Host *host;
  GStrv command; /* up to the files */
  Folder *folder;
  GHashTable *preludes; /* by their includes; under the host's lock */
  guint precompiled;
  GMutex parser_lock;
  Parser *parser;
};

struct Host {
  const Scratch *scratch;
  Folder *folder; /* for our own builds */
  char *server_path, *command;
  const Family *family;
  GCancellable *closing;
  GThread *builder;

  GMutex lock;
  GCond changed;
  gboolean chosen, built;
  char *no_compiler, *no_server;
  GError *mishap;       /* that kept one of those two from being known; set atomically */
  GHashTable *settings; /* by command line */
};

static GStrvBuilder *command_new(const char *program, const char *const *flags) {
  GStrvBuilder *builder = g_strv_builder_new();
  g_strv_builder_add(builder, program);
  g_strv_builder_addv(builder, (const char **)flags);
  return builder;
}

static char *first_error(const Exit *exit) {
  if (exit->timed_out) return g_strdup("the host compiler takes too long");
  const char *output = exit->output, *line = strstr(output, "error: ");
  while (line && line > output && line[-1] != '\n') line--;
  if (!line) line = output;
  return g_strdup_printf("the host compiler fails: %.*s", (int)strcspn(line, "\n"), line);
}

/* Runs the compiler. FALSE with an error or a refusal. */
static gboolean run_words(Build *build, GStrv argv, GError **error) {
  g_autofree char *temporary = g_strconcat("TMPDIR=", build->folder, NULL);
  const char *environment[] = {temporary, "LC_ALL=C", NULL};
  g_autoptr(Exit) exit = run_compiler(
      &(Command){(const char **)argv, build->folder, environment, .timeout = COMPILE_SECONDS},
      build->cancellable, error);
  if (exit && exit->status != 0) build->refusal = first_error(exit);
  return exit && exit->status == 0;
}

static gboolean run(Build *build, GStrvBuilder *command, GError **error) {
  g_auto(GStrv) argv = g_strv_builder_end(command);
  return run_words(build, argv, error);
}

/* The same for what is built once and needed by every run. Returns a refusal, or NULL. */
static char *run_needed(Host *self, GStrvBuilder *command) {
  g_auto(GStrv) argv = g_strv_builder_end(command);
  Build build = {.folder = self->folder, .cancellable = self->closing};
  g_autoptr(GError) error = NULL;
  for (guint tries = 0; tries < OWN_BUILD_TRIES; tries++) {
    g_clear_error(&error);
    if (run_words(&build, argv, &error) || !error) return build.refusal;
    if (g_cancellable_is_cancelled(self->closing)) break;
  }
  char *refusal = g_strdup(error->message);
  if (g_atomic_pointer_compare_and_exchange(&self->mishap, NULL, error)) error = NULL;
  return refusal;
}

static gboolean try_compiler(Host *self, const char *program, const Family *family) {
  g_autofree char *path = g_find_program_in_path(program);
  if (!path) return FALSE;
  g_autoptr(GStrvBuilder) command = command_new(program, family->guards);
  g_strv_builder_add_many(command, "-Werror", "-fsyntax-only", "-xc++", "/dev/null", NULL);
  g_autofree char *refusal = run_needed(self, command);
  if (refusal) return FALSE;
  g_free(self->command);
  self->command = g_strdup(program);
  self->family = family;
  return TRUE;
}

static char *choose_compiler(Host *self) {
  g_autofree char *wanted = g_strdup(self->command);
  for (guint i = 0; i < G_N_ELEMENTS(FAMILIES); i++)
    if (try_compiler(self, wanted ? wanted : FAMILIES[i].command, &FAMILIES[i])) return NULL;
  if (wanted) return g_strdup_printf("CXX is %s, which is not a g++ or clang++ with ASan", wanted);
  return g_strdup("there is no host compiler; install g++ or clang++");
}

typedef struct {
  Host *host;
  char *file;
} Part;

static gpointer compile_part(gpointer data) {
  g_autofree Part *part = data;
  g_autofree char *file = part->file;
  g_autoptr(GStrvBuilder) command = command_new(part->host->command, SERVER_FLAGS);
  g_strv_builder_add(command, file);
  return run_needed(part->host, command);
}

/* Every run waits for this, so all files are compiled at once. */
static char *build_server(Host *self) {
  g_autofree char *path = scratch_path(self->scratch, CPU_FILES "/server");
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  g_autoptr(GPtrArray) threads = g_ptr_array_new();
  const char *flags[] = {"-rdynamic", "-Wl,--as-needed", "-o", self->server_path, NULL};
  g_autoptr(GStrvBuilder) link = command_new(self->command, flags);
  for (const char *name; folder && (name = g_dir_read_name(folder));) {
    if (!g_str_has_suffix(name, ".c")) continue;
    Part part = {self, g_build_filename(path, name, NULL)};
    g_ptr_array_add(threads, g_thread_new("server", compile_part, g_memdup2(&part, sizeof part)));
    g_autofree char *object = g_strdup_printf("%.*so", (int)strlen(name) - 1, name);
    g_strv_builder_add(link, object);
  }
  char *refusal = NULL;
  for (guint i = 0; i < threads->len; i++) {
    g_autofree char *reason = g_thread_join(threads->pdata[i]);
    if (!refusal) refusal = g_steal_pointer(&reason);
  }
  /* Kernels take their helpers for 128-bit arithmetic from libgcc_s. */
  g_strv_builder_add_many(link, "-ldl", "-Wl,--no-as-needed", "-lgcc_s", "-Wl,--as-needed", NULL);
  return refusal ? refusal : run_needed(self, link);
}

static void announce(Host *self, gboolean *flag) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  *flag = TRUE;
  g_cond_broadcast(&self->changed);
}

static void await(Host *self, const gboolean *flag) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (!*flag) g_cond_wait(&self->changed, &self->lock);
}

static gpointer set_up(gpointer data) {
  Host *self = data;
  if (self->folder) self->no_compiler = choose_compiler(self);
  announce(self, &self->chosen);
  self->no_server = self->no_compiler ? g_strdup(self->no_compiler) : build_server(self);
  announce(self, &self->built);
  return NULL;
}

static void prelude_free(gpointer data) {
  Prelude *self = data;
  if (self->precompiler) g_thread_join(self->precompiler);
  g_free(self->includes);
  g_free(self->path);
  g_free(self);
}

static void setting_free(gpointer data) {
  Setting *self = data;
  g_hash_table_unref(self->preludes);
  g_clear_pointer(&self->parser, parser_free);
  g_mutex_clear(&self->parser_lock);
  folder_remove(self->folder);
  g_strfreev(self->command);
  g_free(self);
}

Host *host_new(const Scratch *scratch) {
  Host *self = g_new0(Host, 1);
  const char *wanted = g_getenv("CXX");
  self->scratch = scratch;
  self->command = wanted && *wanted ? g_strdup(wanted) : NULL;
  self->closing = g_cancellable_new();
  self->settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, setting_free);
  self->folder = scratch_folder(scratch, &self->mishap);
  self->no_compiler = self->mishap ? g_strdup(self->mishap->message) : NULL;
  self->server_path = g_build_filename(self->mishap ? "" : self->folder, "server", NULL);
  self->builder = g_thread_new("host", set_up, self);
  return self;
}

void host_free(Host *self) {
  g_cancellable_cancel(self->closing);
  g_thread_join(self->builder);
  g_hash_table_unref(self->settings);
  g_object_unref(self->closing);
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->changed);
  g_free(self->no_compiler);
  g_free(self->no_server);
  g_clear_pointer(&self->folder, folder_remove);
  g_clear_error(&self->mishap);
  g_free(self->server_path);
  g_free(self->command);
  g_free(self);
}

const char *host_await_compiler(Host *self) {
  await(self, &self->chosen);
  return self->no_compiler;
}

const char *host_await_server(Host *self) {
  await(self, &self->built);
  return self->no_server;
}

gboolean host_had_mishap(Host *self, GError **error) {
  const GError *mishap = g_atomic_pointer_get(&self->mishap);
  if (mishap) g_propagate_error(error, g_error_copy(mishap));
  return mishap != NULL;
}

gboolean host_is_clang(const Host *self) { return self->family->is_clang; }

const char *host_server_path(const Host *self) { return self->server_path; }

static GStrvBuilder *setting_command(const Setting *self) {
  return command_new(self->command[0], (const char **)self->command + 1);
}

/* Both families read `-include NAME` from NAME.gch, and NAME itself if they find fault with that.
 */
static gpointer precompile(gpointer data) {
  Prelude *self = data;
  const Host *host = self->setting->host;
  g_autofree char *shim = scratch_path(host->scratch, CPU_SHIM);
  g_autofree char *text = g_strdup_printf("#include \"%s\"\n%s", shim, self->includes);
  g_autofree char *output = g_strconcat(self->path, ".gch", NULL);
  if (!g_file_set_contents_full(self->path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    return NULL;
  g_autoptr(GStrvBuilder) command = setting_command(self->setting);
  g_strv_builder_add_many(command, "-xc++-header", self->path, "-o", output, NULL);
  Build build = {.folder = host->folder, .cancellable = host->closing};
  g_atomic_int_set(&self->is_ready, run(&build, command, NULL));
  g_free(build.refusal);
  return NULL;
}

/* The borrowed path of a precompiled header, or NULL until there is one. */
static const char *find_prelude(Setting *self, const char *includes) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->host->lock);
  Prelude *prelude = g_hash_table_lookup(self->preludes, includes);
  if (!prelude) {
    prelude = g_new0(Prelude, 1);
    *prelude = (Prelude){.setting = self, .includes = g_strdup(includes)};
    g_hash_table_insert(self->preludes, prelude->includes, prelude);
  }
  if (++prelude->uses == (*includes ? USES_BEFORE_PRECOMPILING : 1) &&
      self->precompiled < MOST_PRECOMPILED) {
    prelude->path = g_strdup_printf("%s/shim%u.h", self->folder, self->precompiled++);
    prelude->precompiler = g_thread_new("shim", precompile, prelude);
  }
  return g_atomic_int_get(&prelude->is_ready) ? prelude->path : NULL;
}

/* Adds the flags that decide what code a compiler sees. */
static void add_search_flags(const Host *self, const Build *build, GStrvBuilder *command) {
  g_autofree char *stand_ins = scratch_path(self->scratch, CPU_STAND_INS);
  g_strv_builder_add_many(command, "-isystem", stand_ins, NULL);
  g_strv_builder_addv(command, (const char **)build->flags);
}

static Setting *find_setting(Host *self, const Build *build, GError **error) {
  g_autoptr(GStrvBuilder) builder = command_new(self->command, CANDIDATE_FLAGS);
  g_strv_builder_addv(builder, (const char **)self->family->flags);
  if (build->guards) g_strv_builder_addv(builder, (const char **)self->family->guards);
  g_autofree char *arch = g_strdup_printf("-D__CUDA_ARCH__=%u", build->arch * 10);
  g_strv_builder_add_many(builder, arch, "-iquote.", NULL);
  add_search_flags(self, build, builder);
  g_auto(GStrv) command = g_strv_builder_end(builder);
  g_autofree char *key = g_strjoinv("\n", command);

  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  Setting *setting = g_hash_table_lookup(self->settings, key);
  Folder *folder = setting ? NULL : scratch_folder(self->scratch, error);
  if (!folder) return setting;
  setting = g_new0(Setting, 1);
  *setting = (Setting){.host = self, .command = g_steal_pointer(&command), .folder = folder};
  setting->preludes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, prelude_free);
  g_hash_table_insert(self->settings, g_steal_pointer(&key), setting);
  return setting;
}

/* It precompiles the system headers of the first source that needs it. */
static const Parser *find_parser(Setting *self, const Build *build, const Source *expanded,
                                 GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->parser_lock);
  if (self->parser) return self->parser;
  g_autofree char *shim = scratch_path(self->host->scratch, CPU_SHIM);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  add_search_flags(self->host, build, builder);
  g_auto(GStrv) flags = g_strv_builder_end(builder);
  g_autofree char *includes = includes_leading(expanded);
  g_autoptr(GPtrArray) headers = source_array_new();
  g_ptr_array_add(headers, source_new(expanded->name, includes, -1));
  return self->parser = parser_new(shim, (const char **)flags, headers, self->folder, error);
}

/* Writes the sources and runs the compiler on the first. */
static gboolean translate(const Setting *self, Build *build, const GPtrArray *sources,
                          const char *const *tail, GError **error) {
  const char *library = includes_device_library(sources);
  if (library) {
    build->refusal = g_strconcat("it uses ", library, NULL);
    return FALSE;
  }
  g_autofree char *main = g_build_filename(".", ((Source *)sources->pdata[0])->name, NULL);
  g_autoptr(GStrvBuilder) command = setting_command(self);
  g_strv_builder_add_many(command, "-xc++", main, NULL);
  g_strv_builder_addv(command, (const char **)tail);
  /* An earlier step may have left a longer text there. */
  g_autofree char *path = g_build_filename(build->folder, main, NULL);
  g_remove(path);
  return source_array_write(sources, build->folder, error) && run(build, command, error);
}

Unit *host_expand(Host *self, Build *build, const GPtrArray *sources, GError **error) {
  Setting *setting = find_setting(self, build, error);
  g_autofree char *prelude = scratch_path(self->scratch, CPU_FILES "/expand.h");
  g_autofree char *path = g_build_filename(build->folder, ".expanded", NULL);
  g_autofree char *output = NULL;
  const char *tail[] = {"-imacros", prelude, "-E", "-dI", "-o", path, NULL};
  if (!setting || !translate(setting, build, sources, tail, error) ||
      !g_file_get_contents(path, &output, NULL, error))
    return NULL;
  g_autoptr(GPtrArray) expanded = source_array_new();
  g_ptr_array_add(expanded, expansion_trim(((Source *)sources->pdata[0])->name, output));
  const Parser *parser = find_parser(setting, build, expanded->pdata[0], error);
  if (!parser) return NULL;
  Unit *unit = unit_parse(parser, expanded, NULL);
  if (!unit) build->refusal = g_strdup("libclang cannot read it once its macros are expanded");
  return unit;
}

char *host_compile(Host *self, Build *build, const GPtrArray *sources, GError **error) {
  Setting *setting = find_setting(self, build, error);
  if (!setting) return NULL;
  g_autofree char *includes = includes_leading(sources->pdata[0]);
  g_autofree char *shim = scratch_path(self->scratch, CPU_SHIM);
  const char *prelude = find_prelude(setting, includes);
  if (!prelude && *includes) prelude = find_prelude(setting, "");
  if (!prelude) prelude = shim;
  g_autofree char *library = g_build_filename(build->folder, ".kernel.so", NULL);
  const char *whole[] = {"-include",       prelude, "-shared", "-nostdlib",
                         "-Wl,-Bsymbolic", "-o",    library,   NULL};
  const char *object[] = {"-include", prelude, "-c", "-o", ".kernel.o", NULL};
  const char *link_flags[] = {"-shared", "-Bsymbolic", ".kernel.o", "-o", library, NULL};
  g_autoptr(GStrvBuilder) link = command_new("ld", link_flags);
  /* Asked to link as well, clang starts a second copy of itself to compile. */
  gboolean apart = self->family->is_clang;
  if (!translate(setting, build, sources, apart ? object : whole, error) ||
      (apart && !run(build, link, error)))
    return NULL;
  return g_steal_pointer(&library);
}
