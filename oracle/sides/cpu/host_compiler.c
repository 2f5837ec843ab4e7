#include "oracle/sides/cpu/host_compiler.h"

#include "oracle/sides/cpu/background_build.h"

static const char COMMON_CHECKS[] =
    "-fsanitize=address,alignment,bool,builtin,enum,float-cast-overflow,"
    "integer-divide-by-zero,return,shift,signed-integer-overflow,unreachable";

/* A family of compilers, such as all versions of g++. A compiler belongs to the family whose
 * `guards` flags it accepts. Those flags make every check a call, which compiles faster and lets
 * the server see each access. */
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

struct HostCompiler {
  char *wanted;         /* $CXX, or NULL */
  const Family *family; /* once chosen */
  BackgroundBuild *choice;
};

static const char *program_for(const HostCompiler *self, const Family *family) {
  return self->wanted ? self->wanted : family->command;
}

static gboolean accepts_guards(const char *program, const Family *family, BuildStep step,
                               GError **error) {
  g_autofree char *path = g_find_program_in_path(program);
  if (!path) return FALSE;
  g_autoptr(GStrvBuilder) command = build_command_new(program, family->guards);
  g_strv_builder_add_many(command, "-Werror", "-fsyntax-only", "-xc++", "/dev/null", NULL);
  gboolean accepts = build_step_run_retrying(&step, command, error);
  g_free(step.unsupported);
  return accepts;
}

static void choose(gpointer data, BuildStep *step, GError **error) {
  HostCompiler *self = data;
  for (const Family *family = FAMILIES; family < FAMILIES + G_N_ELEMENTS(FAMILIES); family++) {
    if (accepts_guards(program_for(self, family), family, *step, error)) self->family = family;
    if (self->family || *error) return;
  }
  step->unsupported =
      self->wanted
          ? g_strdup_printf("CXX is %s, which is not a g++ or clang++ with ASan", self->wanted)
          : g_strdup("there is no host compiler; install g++ or clang++");
}

HostCompiler *host_compiler_new(const Scratch *scratch, GCancellable *closing) {
  HostCompiler *self = g_new0(HostCompiler, 1);
  const char *wanted = g_getenv("CXX");
  self->wanted = wanted && *wanted ? g_strdup(wanted) : NULL;
  self->choice = background_build_start(choose, self, scratch, closing);
  return self;
}

void host_compiler_free(HostCompiler *self) {
  background_build_free(self->choice);
  g_free(self->wanted);
  g_free(self);
}

gboolean host_compiler_await(HostCompiler *self, char **unsupported, GError **error) {
  return background_build_await(self->choice, unsupported, error);
}

const char *host_compiler_program(const HostCompiler *self) {
  return program_for(self, self->family);
}

gboolean host_compiler_is_clang(const HostCompiler *self) { return self->family->is_clang; }

void host_compiler_add_flags(const HostCompiler *self, gboolean guards, GStrvBuilder *command) {
  g_strv_builder_addv(command, (const char **)self->family->flags);
  if (guards) g_strv_builder_addv(command, (const char **)self->family->guards);
}
