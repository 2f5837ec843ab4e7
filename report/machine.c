#include "report/machine.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/utsname.h>

enum { QUERY_SECONDS = 20 };

#define USUAL_PLACES                                                                               \
  "{/usr/local/cuda*,/opt/cuda*,/opt/nvidia/hpc_sdk/*/*/cuda/[0-9]*,/usr,~/.conda/envs/*,"         \
  "~/{mini,ana}conda3/envs/*,~/miniforge3/envs/*,~/micromamba/envs/*}"

/* The first group of a pattern, or NULL. */
static char *find(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *ask(const Desk *desk, const char *const *argv, const char *pattern) {
  g_autoptr(Exit) exit = argv[0] ? desk_run(desk, argv, NULL, QUERY_SECONDS) : NULL;
  return exit && !exit->status ? find(pattern, exit->output) : NULL;
}

#define VERSION "release [\\d.]+, V([\\d.]+)"

char *machine_find_version(const char *text) { return find(VERSION, text); }

const char *const MACHINE_GPU_QUERY[] = {"nvidia-smi", "--query-gpu=name,driver_version",
                                         "--format=csv,noheader", NULL};

static void describe_gpu(const Desk *desk, json_t *machine) {
  g_autofree char *line = ask(desk, MACHINE_GPU_QUERY, "^(.+, [\\d.]+)");
  set_taken(machine, "gpu", line ? find("(.*),", line) : NULL);
  set_taken(machine, "driver", line ? find(".*, (.*)", line) : NULL);
  /* Of several, the one that the kernel ran on. */
  const Lab *lab = desk->brief->lab;
  guint arch = 0;
  g_autofree char *name = NULL;
  if (lab && lab->device && device_identify(lab->device, &arch, &name, NULL) && arch)
    set_format(machine, "gpu", "%s, compute capability %u.%u", name, arch / 10, arch % 10);
}

void machine_describe(const Desk *desk, Section *section) {
  json_t *machine = json_object();
  json_object_set_new(section->values, "machine", machine);
  describe_gpu(desk, machine);
  g_autofree char *nvcc = desk_find_program(desk, "nvcc");
  set_taken(machine, "nvcc", ask(desk, (const char *[]){nvcc, "--version", NULL}, VERSION));
  const char *chosen = g_getenv("NVCC_CCBIN");
  set_taken(machine, "host",
            ask(desk, (const char *[]){chosen ? chosen : "g++", "--version", NULL}, "(.+)"));
  g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
  struct utsname kernel = {0};
  uname(&kernel);
  /* What follows the numbers of a kernel's release may name the site that built it. */
  set_format(machine, "system", "%s%s%s %.*s, %s", system ? system : "", system ? ", " : "",
             kernel.sysname, (int)strspn(kernel.release, G_CSET_DIGITS "."), kernel.release,
             kernel.machine);
}

static void add_toolkit(GPtrArray *toolkits, GHashTable *seen, const char *root) {
  g_autoptr(Toolkit) toolkit = root ? toolkit_find(root, NULL) : NULL;
  char *library = toolkit ? realpath(toolkit->nvrtc, NULL) : NULL;
  if (library && g_hash_table_add(seen, library))
    g_ptr_array_add(toolkits, g_steal_pointer(&toolkit));
}

GPtrArray *machine_other_toolkits(const Desk *desk) {
  GPtrArray *toolkits = g_ptr_array_new_with_free_func((GDestroyNotify)toolkit_free);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
  char *own = realpath(desk->toolkit->nvrtc, NULL);
  if (own) g_hash_table_add(seen, own);
  add_toolkit(toolkits, seen, desk->brief->lab->reference->toolkit);
  for (char **root = desk->brief->toolkits; root && *root; root++)
    add_toolkit(toolkits, seen, *root);
  g_autoptr(Toolkit) usual = toolkit_find(NULL, NULL);
  add_toolkit(toolkits, seen, usual ? usual->root : NULL);
  add_toolkit(toolkits, seen, g_getenv("CONDA_PREFIX"));
  glob_t places;
  gboolean found = glob(USUAL_PLACES, GLOB_BRACE | GLOB_TILDE, NULL, &places) == 0;
  for (gsize i = 0; found && i < places.gl_pathc; i++)
    add_toolkit(toolkits, seen, places.gl_pathv[i]);
  globfree(&places);
  return toolkits;
}

char *machine_version(const Desk *desk, const Toolkit *toolkit, Compiler *compiler, gboolean nvcc) {
  char *version =
      nvcc ? ask(desk, (const char *[]){toolkit->nvcc, "--version", NULL}, VERSION) : NULL;
  if (version) return version;
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("empty.cu", "__global__ void empty() {}", -1));
  g_autoptr(Launch) launch = launch_new();
  launch->kernel = g_strdup("empty");
  Recipe recipe = {
      .flags = (const char *[]){NULL}, .arch = desk->brief->lab->arch, .timeout = QUERY_SECONDS};
  g_autoptr(Module) module =
      compiler_compile(compiler, sources, launch, &recipe, desk->brief->cancellable, NULL);
  if (module && module->ptx) version = machine_find_version(module->ptx);
  g_autofree char *library = version ? NULL : realpath(toolkit->nvrtc, NULL);
  if (library) version = find("\\.so\\.([\\d.]+)$", library);
  return version ? version : g_strdup("of unknown version");
}
