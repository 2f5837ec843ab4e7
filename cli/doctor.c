#include "cli/doctor.h"

#include "base/error.h"
#include "capture/recording.h"
#include "driver/task.h"
#include "oracle/launch/bind.h"
#include "oracle/launch/queries.h"
#include "oracle/sides/gpu/library_loader.h"
#include "oracle/sides/ptx/ptx.h"
#include "report/machine.h"

#include <errno.h>
#include <stdio.h>
#include <sys/statvfs.h>

enum { TRY_SECONDS = 120, ASK_SECONDS = 15, ENOUGH_BYTES = 500 * 1000 * 1000 };

#define SIGN "sign<<<1, 1>>>(zeros(32), 32)"
#define STUMBLE "stumble<<<1, 1>>>(zeros(1), 1)"

static const char *const NO_FLAGS[] = {NULL};

/* The earlier trials fill this in for the later ones. */
typedef struct {
  GCancellable *cancellable;
  char *program;
  Scratch *scratch;
  GPtrArray *sample;
  Parser *parser;
  Toolkit *toolkit;
  Compiler *compiler;
} Doctor;

static void doctor_clear(Doctor *self) {
  g_clear_pointer(&self->compiler, compiler_free);
  g_clear_pointer(&self->toolkit, toolkit_free);
  g_clear_pointer(&self->parser, parser_free);
  g_clear_pointer(&self->scratch, scratch_free);
  g_ptr_array_unref(self->sample);
  g_free(self->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Doctor, doctor_clear)

#define LACK(error, ...) FAIL_NULL(error, ERROR_MACHINERY, __VA_ARGS__)

/* `unit`, unless NULL, receives the sample as it was parsed for the launch. */
static Launch *launch_sample(const Doctor *self, const char *spec, Unit **unit, GError **error) {
  g_autoptr(Source) text = source_new("launch", spec, -1);
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(text, NULL);
  g_autofree char *epilogue = queries_epilogue(syntax);
  g_autoptr(Unit) parsed = unit_parse(self->parser, self->sample, epilogue);
  if (!parsed) return LACK(error, "libclang crashes");
  Launch *launch = bind_launch(syntax, parsed, NULL, 0, error);
  if (unit) *unit = g_steal_pointer(&parsed);
  return launch;
}

static Module *compile(const Doctor *self, const Launch *launch, CompileOptions compile_options,
                       GError **error) {
  compile_options.flags = compile_options.flags ? compile_options.flags : NO_FLAGS;
  compile_options.arch =
      compile_options.arch ? compile_options.arch : G_STRINGIFY(TOOLCHAIN_DEFAULT_ARCH);
  compile_options.timeout = TRY_SECONDS;
  g_autoptr(Module) module = compiler_compile(self->compiler, self->sample, launch,
                                              &compile_options, self->cancellable, error);
  if (module && module->status != MODULE_COMPILED)
    return LACK(error, "%s", *module->log ? module->log : "it fails without a word");
  return g_steal_pointer(&module);
}

static Module *compile_sample(const Doctor *self, CompileOptions compile_options, GError **error) {
  g_autoptr(Launch) launch = launch_sample(self, SIGN, NULL, error);
  return launch ? compile(self, launch, compile_options, error) : NULL;
}

/* What the kernel `sign` wrote. */
static char *read_signature(const Outcome *outcome, GError **error) {
  if (!outcome) return NULL;
  if (outcome->unsupported) return LACK(error, "%s", outcome->unsupported);
  if (outcome->findings->len)
    return LACK(error, "a sound kernel %s", g_array_index(outcome->findings, Finding, 0).message);
  const char *name = g_bytes_get_data(outcome->memory->pdata[0], NULL);
  return *name ? g_strchomp(g_strdup(name)) : LACK(error, "the kernel wrote nothing");
}

static char *describe_compiler(const Module *module, const char *path) {
  g_autofree char *version = machine_find_version(module->ptx);
  return g_strdup_printf("%s, %s", version ? version : "of unknown version", path);
}

static char *ask(const Doctor *self, const char *const *argv, GError **error) {
  g_autofree char *path = g_find_program_in_path(argv[0]);
  if (!path) return LACK(error, "it is not on PATH");
  g_autoptr(Exit) exit =
      process_run(&(Command){.argv = argv, .timeout = ASK_SECONDS}, self->cancellable, error);
  if (exit && exit->timed_out) return LACK(error, "%s does not answer", path);
  if (exit && exit->status) return LACK(error, "%s fails: %s", path, exit->output);
  return exit ? g_steal_pointer(&exit->output) : NULL;
}

static char *try_folder(Doctor *self, GError **error) {
  struct statvfs disk;
  const char *folder = g_get_tmp_dir();
  if (statvfs(folder, &disk) != 0) return LACK(error, "%s: %s", folder, g_strerror(errno));
  if (disk.f_flag & ST_NOEXEC) return LACK(error, "%s is mounted with noexec", folder);
  if (!(self->scratch = scratch_new(error))) return NULL;
  g_autofree char *path = scratch_path(self->scratch, "cli/embedded/sample.cu"), *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error)) return NULL;
  g_ptr_array_add(self->sample, source_new("sample.cu", text, -1));
  return g_strdup(folder);
}

static char *try_space(G_GNUC_UNUSED Doctor *self, GError **error) {
  struct statvfs disk = {0};
  statvfs(g_get_tmp_dir(), &disk);
  guint64 bytes = (guint64)disk.f_bavail * disk.f_frsize;
  g_autofree char *size = g_format_size(bytes);
  return bytes < ENOUGH_BYTES ? LACK(error, "only %s", size) : g_steal_pointer(&size);
}

/* Errors inside the header count too. */
static gboolean read_header(const Doctor *self, const char *header, GError **error) {
  g_autofree char *text = g_strdup_printf("#include <%s>\n", header);
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("header.cu", text, -1));
  g_autoptr(Unit) unit = unit_parse(self->parser, sources, NULL);
  g_autofree char *flaw = unit ? NULL : g_strdup("it crashes");
  for (guint i = 0; !flaw && i < clang_getNumDiagnostics(unit_translation(unit)); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit_translation(unit), i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
      flaw = unit_take_string(clang_getDiagnosticSpelling(diagnostic));
    clang_disposeDiagnostic(diagnostic);
  }
  return !flaw || FAIL(error, ERROR_MACHINERY, "libclang cannot read <%s>: %s", header, flaw);
}

static char *try_libclang(Doctor *self, GError **error) {
  self->parser = toolchain_parser_new(self->scratch, NULL, NO_FLAGS, NULL, error);
  if (!self->parser || !read_header(self, "stddef.h", error)) return NULL;
  return unit_take_string(clang_getClangVersion());
}

static char *try_cxx_headers(Doctor *self, GError **error) {
  return read_header(self, "cmath", error) ? g_strdup("libclang reads them") : NULL;
}

static Outcome *run_on_cpu(const Doctor *self, CpuSide *side, const char *spec, GError **error) {
  g_autoptr(Unit) unit = NULL;
  g_autoptr(Launch) launch = launch_sample(self, spec, &unit, error);
  CpuOptions options = {.guards = TRUE, .timeout = TRY_SECONDS};
  return launch ? cpu_side_run(side, unit, launch, &options, self->cancellable, error) : NULL;
}

static char *try_host_compiler(Doctor *self, GError **error) {
  g_autoptr(CpuSide) side = cpu_side_new(self->scratch, TOOLCHAIN_DEFAULT_ARCH);
  g_autoptr(Outcome) sound = run_on_cpu(self, side, SIGN, error);
  g_autofree char *name = read_signature(sound, error);
  g_autoptr(Outcome) faulty = name ? run_on_cpu(self, side, STUMBLE, error) : NULL;
  if (!faulty) return NULL;
  const Finding *overrun = outcome_find(faulty, VERDICT_OUT_OF_BOUNDS);
  if (!overrun || !outcome_find(faulty, VERDICT_UNDEFINED))
    return LACK(error, "the sanitizers of %s miss an overrun or a shift that is too wide", name);
  return g_strdup_printf("%s; its sanitizers work%s", name,
                         overrun->line ? "" : ", but name no lines without addr2line (binutils)");
}

static char *try_nvrtc(Doctor *self, GError **error) {
  if (!(self->program = g_file_read_link("/proc/self/exe", error)) ||
      !(self->toolkit = toolkit_find(NULL, error)))
    return NULL;
  self->compiler = compiler_new(self->program, self->toolkit, self->scratch);
  g_autoptr(Launch) launch = launch_sample(self, SIGN, NULL, error);
  g_autoptr(Module) module = launch ? compile(self, launch, (CompileOptions){0}, error) : NULL;
  g_autoptr(PtxProgram) program = module ? ptx_program_new(module, self->sample) : NULL;
  g_autoptr(Outcome) outcome =
      program ? ptx_run(program, launch, &(PtxOptions){0}, NULL, self->cancellable) : NULL;
  g_autofree char *name = read_signature(outcome, error);
  if (!name) g_prefix_error(error, "%s: ", self->toolkit->nvrtc);
  return name ? describe_compiler(module, self->toolkit->nvrtc) : NULL;
}

static char *try_other_toolkits(Doctor *self, GError **error) {
  g_autoptr(GPtrArray) others = toolkit_find_others(self->toolkit, (const char *[]){NULL});
  if (!others->len) return LACK(error, "there are none in the usual places");
  GString *roots = g_string_new(NULL);
  for (guint i = 0; i < others->len; i++)
    g_string_append_printf(roots, "%s\n", ((Toolkit *)others->pdata[i])->root);
  return g_string_free(roots, FALSE);
}

static char *try_cuda_headers(Doctor *self, GError **error) {
  if (!self->toolkit->includes[0]) return LACK(error, "%s has none", self->toolkit->root);
  CompileOptions compile_options = {.flags = (const char *[]){"-DTOOLKIT_HEADERS", NULL}};
  g_autoptr(Module) module = compile_sample(self, compile_options, error);
  return module ? g_canonicalize_filename(self->toolkit->includes[0], NULL) : NULL;
}

static char *try_nvcc(Doctor *self, GError **error) {
  if (!self->toolkit->nvcc) return LACK(error, "%s has none", self->toolkit->root);
  g_autoptr(Module) module =
      compile_sample(self, (CompileOptions){.cubin = TRUE, .nvcc = TRUE}, error);
  return module ? describe_compiler(module, self->toolkit->nvcc) : NULL;
}

static char *try_cupti(G_GNUC_UNUSED Doctor *self, GError **error) {
  g_autofree char *path = recording_find_cupti();
  void *subscribe;
  return library_load(path, &(Import){"cuptiSubscribe", &subscribe}, 1, error)
             ? g_steal_pointer(&path)
             : NULL;
}

static char *try_gpu(Doctor *self, GError **error) {
  g_autoptr(Device) device = device_new(self->program);
  guint number = 0;
  g_autofree char *text = NULL;
  if (!device_identify(device, &number, &text, error)) return NULL;
  if (!number) return LACK(error, "%s", text);
  g_autofree char *arch = g_strdup_printf("%u", number);
  g_autoptr(Launch) launch = launch_sample(self, SIGN, NULL, error);
  g_autoptr(Module) module =
      launch ? compile(self, launch, (CompileOptions){.arch = arch, .cubin = TRUE}, error) : NULL;
  g_autoptr(Outcome) outcome =
      module ? device_run(device, module, launch, TRY_SECONDS, self->cancellable, error) : NULL;
  g_autofree char *name = read_signature(outcome, error);
  if (!name) g_prefix_error(error, "%s: ", text);
  return name ? g_strdup_printf("%s, sm_%s; it runs NVRTC's code", text, arch) : NULL;
}

static char *try_nvidia_smi(Doctor *self, GError **error) {
  return ask(self, MACHINE_GPU_QUERY, error);
}

static char *try_srun(Doctor *self, GError **error) {
  return ask(self, (const char *[]){"srun", "--version", NULL}, error);
}

/* The built-in oracle needs all three of these, and each needs those before it. */
typedef enum { NOTHING, FOLDER, LIBCLANG, NVRTC } Footing;

static const struct {
  const char *name;
  /* Returns what it found. Fails if that is missing, or does not work. */
  char *(*try)(Doctor *self, GError **error);
  Footing needs, gives;
  const char *rules_out, *remedy;
} PARTS[] = {
    {"TMPDIR", try_folder, NOTHING, FOLDER, "every reduction",
     "set TMPDIR to a folder that you may write to and run programs from"},
    {"free space", try_space, FOLDER, NOTHING,
     "long runs, and CUB or Thrust, which take up to 400 MB for each job",
     "set TMPDIR to a folder on a larger disk, best a local one"},
    {"libclang", try_libclang, FOLDER, LIBCLANG,
     "the built-in oracle, and the edits that know names and types",
     "install libclang's own headers (libclang-common-N-dev), or use cureduce's tarball"},
    {"C++ headers", try_cxx_headers, LIBCLANG, NOTHING,
     "the cpu side and most typed edits, for code that includes the standard library",
     "install g++, or load its module; CPLUS_INCLUDE_PATH names other folders"},
    {"host compiler", try_host_compiler, LIBCLANG, NOTHING,
     "the cpu side, so a difference is a mismatch and never a wrong-result",
     "install g++ or clang++, or load its module; CXX chooses among several"},
    {"NVRTC", try_nvrtc, LIBCLANG, NVRTC,
     "the built-in oracle and the run-time guards; scripts and commands still work",
     "install CUDA 12 or 13 (cuda-nvrtc on conda-forge), and set CUDA_HOME to its folder"},
    {"other toolkits", try_other_toolkits, NOTHING, NOTHING, "the first bad version in the report",
     "name one with --toolkit; NVRTC is enough (cuda-nvrtc on conda-forge)"},
    {"CUDA headers", try_cuda_headers, NVRTC, NOTHING,
     "kernels that include cuda_fp16.h, cooperative groups, CUB or the like",
     "install the whole toolkit (cuda-cudart-dev, cuda-crt and cuda-cccl on conda-forge)"},
    {"nvcc", try_nvcc, NVRTC, NOTHING,
     "whole programs, code that NVRTC rejects, and trying the report's repro.cu",
     "install the whole toolkit (cuda-nvcc on conda-forge), and a g++ that it supports"},
    {"CUPTI", try_cupti, NOTHING, NOTHING, "recording a whole program, and cureduce capture",
     "install the whole toolkit (cuda-cupti on conda-forge)"},
    {"GPU", try_gpu, NVRTC, NOTHING,
     "faults of ptxas and the hardware, and recording; the emulator stands in for the rest",
     "run where there is an NVIDIA GPU, with a driver for this major release of CUDA"},
    {"nvidia-smi", try_nvidia_smi, NOTHING, NOTHING, "the driver's version in the report",
     "it comes with NVIDIA's driver"},
    {"srun", try_srun, NOTHING, NOTHING, "--slurm", "run on a node of a Slurm cluster"},
};

enum { TEXT_COLUMN = 24, MOST_LINES = 16 };

static void print_row(const char *status, const char *name, const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  printf("%-9s%-*s%s\n", status, TEXT_COLUMN - 9, name, lines[0] ? lines[0] : "");
  for (guint i = 1; i < MIN(g_strv_length(lines), MOST_LINES); i++)
    if (*lines[i]) printf("%*s%s\n", TEXT_COLUMN, "", lines[i]);
  fflush(stdout);
}

int doctor_run(GCancellable *cancellable) {
  g_auto(Doctor) self = {cancellable, .sample = source_array_new()};
  Footing footing = NOTHING;
  const char *blocker = NULL;
  for (guint i = 0; i < G_N_ELEMENTS(PARTS); i++) {
    if (PARTS[i].needs > footing) {
      g_autofree char *reason = g_strconcat("it needs ", blocker, NULL);
      print_row("untried", PARTS[i].name, reason);
      continue;
    }
    g_autoptr(GError) lack = NULL;
    g_autofree char *found = PARTS[i].try(&self, &lack);
    if (g_cancellable_is_cancelled(cancellable)) return EXIT_MACHINERY;
    print_row(found ? "ok" : "missing", PARTS[i].name, found ? found : lack->message);
    if (found) {
      footing = MAX(footing, PARTS[i].gives);
      continue;
    }
    print_row("", "  rules out:", PARTS[i].rules_out);
    print_row("", "  to get it:", PARTS[i].remedy);
    if (PARTS[i].gives) blocker = PARTS[i].name;
  }
  printf("\nThe built-in oracle %s run here.\n", blocker ? "cannot" : "can");
  return blocker ? EXIT_MACHINERY : EXIT_SUCCESS;
}
