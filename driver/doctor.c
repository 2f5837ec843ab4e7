#include "driver/doctor.h"

#include "base/error.h"
#include "capture/recording.h"
#include "grammar/unit.h"
#include "oracle/builtin/toolchain.h"
#include "oracle/launch/bind.h"
#include "oracle/launch/queries.h"
#include "oracle/sides/gpu/library_loader.h"
#include "oracle/sides/ptx/ptx.h"
#include "report/machine.h"

#include <errno.h>
#include <sys/statvfs.h>

enum { TRY_SECONDS = 120, ASK_SECONDS = 15, ENOUGH_BYTES = 500 * 1000 * 1000 };

/* Launches of the kernels in driver/embedded/doctor_sample.cu. */
#define SOUND_LAUNCH "name_compiler<<<1, 1>>>(zeros(32), 32)"
#define FAULTY_LAUNCH "commit_faults<<<1, 1>>>(zeros(1), 1)"

static const char *const NO_FLAGS[] = {NULL};

/* What the earlier checks set up for the later ones. */
typedef struct {
  GCancellable *cancellable;
  char *executable;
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
  g_free(self->executable);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Doctor, doctor_clear)

#define MISSING(error, ...) FAIL_NULL(error, ERROR_MACHINERY, __VA_ARGS__)

/* `unit`, unless NULL, receives the sample as it was parsed for the launch. */
static Launch *launch_sample(const Doctor *self, const char *spec, UnitHandle **unit,
                             GError **error) {
  g_autoptr(Source) text = source_new("launch", spec, -1);
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(text, NULL);
  g_autoptr(UnitHandle) parsed = queries_unit_new(self->parser, self->sample, syntax,
                                                  (UnitOptions){.cancellable = self->cancellable});
  g_autoptr(QueryResults) results = query_results_new(parsed, error);
  if (unit) *unit = g_steal_pointer(&parsed);
  return results ? bind_launch(syntax, results, NULL, 0, error) : NULL;
}

static Module *compile(const Doctor *self, const Launch *launch, CompileOptions compile_options,
                       GError **error) {
  compile_options.accepts_nvrtc_macros = TRUE;
  compile_options.flags = compile_options.flags ? compile_options.flags : NO_FLAGS;
  compile_options.arch =
      compile_options.arch ? compile_options.arch : G_STRINGIFY(TOOLCHAIN_DEFAULT_ARCH);
  compile_options.timeout = TRY_SECONDS;
  g_autoptr(Module) module = compiler_compile(self->compiler, self->sample, launch,
                                              &compile_options, self->cancellable, error);
  if (module && module->status != MODULE_COMPILED)
    return MISSING(error, "%s", *module->log ? module->log : "it fails with no message");
  return g_steal_pointer(&module);
}

static Module *compile_sample(const Doctor *self, CompileOptions compile_options, GError **error) {
  g_autoptr(Launch) launch = launch_sample(self, SOUND_LAUNCH, NULL, error);
  return launch ? compile(self, launch, compile_options, error) : NULL;
}

/* The name that the kernel `name_compiler` wrote. */
static char *read_compiler_name(const Outcome *outcome, GError **error) {
  if (!outcome) return NULL;
  if (outcome->unsupported) return MISSING(error, "%s", outcome->unsupported);
  if (outcome->findings->len)
    return MISSING(error, "a sound kernel %s",
                   g_array_index(outcome->findings, Finding, 0).message);
  const char *name = g_bytes_get_data(outcome->memory->pdata[0], NULL);
  return *name ? g_strchomp(g_strdup(name)) : MISSING(error, "the kernel wrote nothing");
}

static char *describe_compiler(const Module *module, const char *path) {
  g_autofree char *version = machine_find_version(module->ptx);
  return g_strdup_printf("%s, %s", version ? version : "of unknown version", path);
}

static char *run_tool(const Doctor *self, const char *const *argv, GError **error) {
  g_autofree char *path = g_find_program_in_path(argv[0]);
  if (!path) return MISSING(error, "it is not on PATH");
  g_autoptr(Exit) exit =
      process_run(&(Command){.argv = argv, .timeout = ASK_SECONDS}, self->cancellable, error);
  if (exit && exit->timed_out) return MISSING(error, "%s does not answer", path);
  if (exit && exit->status) return MISSING(error, "%s fails: %s", path, exit->output);
  return exit ? g_steal_pointer(&exit->output) : NULL;
}

static char *try_folder(Doctor *self, GError **error) {
  struct statvfs disk;
  const char *folder = scratch_parent();
  if (statvfs(folder, &disk) != 0) return MISSING(error, "%s: %s", folder, g_strerror(errno));
  if (disk.f_flag & ST_NOEXEC) return MISSING(error, "%s is mounted with noexec", folder);
  if (!(self->scratch = scratch_new(error))) return NULL;
  g_autofree char *path = scratch_path(self->scratch, "driver/embedded/doctor_sample.cu"),
                  *text = NULL;
  if (!g_file_get_contents(path, &text, NULL, error)) return NULL;
  g_ptr_array_add(self->sample, source_new("sample.cu", text, -1));
  return g_strdup(folder);
}

static char *try_space(G_GNUC_UNUSED Doctor *self, GError **error) {
  struct statvfs disk = {0};
  statvfs(scratch_parent(), &disk);
  guint64 bytes = (guint64)disk.f_bavail * disk.f_frsize;
  g_autofree char *size = g_format_size(bytes);
  return bytes < ENOUGH_BYTES ? MISSING(error, "only %s", size) : g_steal_pointer(&size);
}

/* The answer is (libclang's version; the first error, even if it is in a header, or ""). */
static GVariant *answer_doctor(const Unit *unit, G_GNUC_UNUSED GVariant *argument) {
  g_autofree char *problem = NULL, *version = unit_take_string(clang_getClangVersion());
  for (guint i = 0; !problem && i < clang_getNumDiagnostics(unit_translation(unit)); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit_translation(unit), i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
      problem = unit_take_string(clang_getDiagnosticSpelling(diagnostic));
    clang_disposeDiagnostic(diagnostic);
  }
  return g_variant_new("(^ay^ay)", version, problem ? problem : "");
}

const UnitQuestion DOCTOR_QUESTION = {"doctor", "(ayay)", answer_doctor, FALSE};

/* Has libclang parse a system header, and returns libclang's version. */
static char *read_header(const Doctor *self, const char *header, GError **error) {
  g_autofree char *text = g_strdup_printf("#include <%s>\n", header);
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("header.cu", text, -1));
  g_autoptr(UnitHandle) unit =
      unit_handle_new(self->parser, sources, (UnitOptions){.cancellable = self->cancellable});
  g_autoptr(GVariant) answer = unit_handle_ask(unit, &DOCTOR_QUESTION, NULL, error);
  if (!answer) return NULL;
  const char *version, *problem;
  g_variant_get(answer, "(^&ay^&ay)", &version, &problem);
  return *problem ? MISSING(error, "libclang cannot read <%s>: %s", header, problem)
                  : g_strdup(version);
}

static char *try_libclang(Doctor *self, GError **error) {
  if (!(self->executable = g_file_read_link("/proc/self/exe", error))) return NULL;
  self->parser =
      toolchain_parser_new(self->executable, self->scratch, NULL, NULL, NO_FLAGS, NULL, error);
  return self->parser ? read_header(self, "stddef.h", error) : NULL;
}

static char *try_cxx_headers(Doctor *self, GError **error) {
  g_autofree char *version = read_header(self, "cmath", error);
  return version ? g_strdup("libclang reads them") : NULL;
}

static Outcome *run_on_cpu(const Doctor *self, CpuSide *side, const char *spec, GError **error) {
  g_autoptr(UnitHandle) unit = NULL;
  g_autoptr(Launch) launch = launch_sample(self, spec, &unit, error);
  CpuOptions options = {.guards = TRUE, .timeout = TRY_SECONDS};
  return launch ? cpu_side_run(side, unit, launch, &options, self->cancellable, error) : NULL;
}

static char *try_host_compiler(Doctor *self, GError **error) {
  g_autoptr(CpuSide) side = cpu_side_new(self->executable, self->scratch, TOOLCHAIN_DEFAULT_ARCH);
  g_autoptr(Outcome) sound = run_on_cpu(self, side, SOUND_LAUNCH, error);
  g_autofree char *name = read_compiler_name(sound, error);
  g_autoptr(Outcome) faulty = name ? run_on_cpu(self, side, FAULTY_LAUNCH, error) : NULL;
  if (!faulty) return NULL;
  const Finding *overrun = outcome_find(faulty, VERDICT_OUT_OF_BOUNDS);
  if (!overrun || !outcome_find(faulty, VERDICT_UNDEFINED))
    return MISSING(error, "the sanitizers of %s miss an overrun or a shift that is too wide", name);
  return g_strdup_printf("%s; its sanitizers work%s", name,
                         overrun->line ? "" : ", but name no lines without addr2line (binutils)");
}

static char *try_nvrtc(Doctor *self, GError **error) {
  if (!(self->toolkit = toolkit_find(NULL, error))) return NULL;
  self->compiler = compiler_new(self->executable, self->toolkit, self->scratch);
  g_autoptr(Launch) launch = launch_sample(self, SOUND_LAUNCH, NULL, error);
  g_autoptr(Module) module = launch ? compile(self, launch, (CompileOptions){0}, error) : NULL;
  g_autoptr(PtxProgram) program = module ? ptx_program_new(module, self->sample) : NULL;
  g_autoptr(Outcome) outcome =
      program ? ptx_run(program, launch, &(PtxOptions){0}, NULL, self->cancellable) : NULL;
  g_autofree char *name = read_compiler_name(outcome, error);
  if (!name) g_prefix_error(error, "%s: ", self->toolkit->nvrtc);
  return name ? describe_compiler(module, self->toolkit->nvrtc) : NULL;
}

static char *try_other_toolkits(Doctor *self, GError **error) {
  g_autoptr(GPtrArray) others = toolkit_find_others(self->toolkit, (const char *[]){NULL});
  if (!others->len) return MISSING(error, "there are none in the usual places");
  GString *roots = g_string_new(NULL);
  for (guint i = 0; i < others->len; i++)
    g_string_append_printf(roots, "%s\n", ((Toolkit *)others->pdata[i])->root);
  return g_string_free(roots, FALSE);
}

static char *try_cuda_headers(Doctor *self, GError **error) {
  if (!self->toolkit->includes[0]) return MISSING(error, "%s has none", self->toolkit->root);
  CompileOptions compile_options = {.flags = (const char *[]){"-DTOOLKIT_HEADERS", NULL}};
  g_autoptr(Module) module = compile_sample(self, compile_options, error);
  return module ? g_canonicalize_filename(self->toolkit->includes[0], NULL) : NULL;
}

static char *try_nvcc(Doctor *self, GError **error) {
  if (!self->toolkit->nvcc) return MISSING(error, "%s has none", self->toolkit->root);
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
  g_autoptr(Device) device = device_new(self->executable);
  guint number = 0;
  g_autofree char *text = NULL;
  if (!device_identify(device, &number, &text, error)) return NULL;
  if (!number) return MISSING(error, "%s", text);
  g_autofree char *arch = g_strdup_printf("%u", number);
  g_autoptr(Launch) launch = launch_sample(self, SOUND_LAUNCH, NULL, error);
  g_autoptr(Module) module =
      launch ? compile(self, launch, (CompileOptions){.arch = arch, .cubin = TRUE}, error) : NULL;
  g_autoptr(Outcome) outcome =
      module ? device_run(device, module, launch, TRY_SECONDS, self->cancellable, error) : NULL;
  g_autofree char *name = read_compiler_name(outcome, error);
  if (!name) g_prefix_error(error, "%s: ", text);
  return name ? g_strdup_printf("%s, sm_%s; it runs NVRTC's code", text, arch) : NULL;
}

static char *try_nvidia_smi(Doctor *self, GError **error) {
  return run_tool(self, MACHINE_GPU_QUERY, error);
}

static char *try_srun(Doctor *self, GError **error) {
  return run_tool(self, (const char *[]){"srun", "--version", NULL}, error);
}

/* What later checks depend on. The built-in oracle needs all three, and each needs those before
 * it. */
typedef enum { NOTHING, FOLDER, LIBCLANG, NVRTC } Prerequisite;

static const struct {
  const char *name;
  /* Returns what it found. Fails if that is missing, or does not work. */
  char *(*try)(Doctor *self, GError **error);
  Prerequisite needs, gives;
  const char *rules_out, *remedy;
} CHECKS[] = {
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

gboolean doctor_run(void (*show)(const DoctorCheck *check), GCancellable *cancellable) {
  g_auto(Doctor) self = {cancellable, .sample = source_array_new()};
  Prerequisite reached = NOTHING;
  const char *blocker = NULL;
  for (guint i = 0; i < G_N_ELEMENTS(CHECKS); i++) {
    const char *name = CHECKS[i].name;
    if (CHECKS[i].needs > reached) {
      g_autofree char *reason = g_strconcat("it needs ", blocker, NULL);
      show(&(DoctorCheck){DOCTOR_UNTRIED, name, .text = reason});
      continue;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *found = CHECKS[i].try(&self, &error);
    if (g_cancellable_is_cancelled(cancellable)) return FALSE;
    if (found) {
      show(&(DoctorCheck){DOCTOR_OK, name, .text = found});
      reached = MAX(reached, CHECKS[i].gives);
    } else {
      show(&(DoctorCheck){DOCTOR_MISSING, name, error->message, CHECKS[i].rules_out,
                          CHECKS[i].remedy});
      if (CHECKS[i].gives) blocker = name;
    }
  }
  return !blocker;
}
