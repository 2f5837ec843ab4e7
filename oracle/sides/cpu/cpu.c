#include "oracle/sides/cpu/cpu.h"

#include "oracle/sides/cpu/diagnostics.h"
#include "oracle/sides/cpu/embedded_paths.h"
#include "oracle/sides/cpu/expand.h"
#include "oracle/sides/cpu/findings.h"
#include "oracle/sides/cpu/includes.h"
#include "oracle/sides/cpu/kernel_builder.h"
#include "oracle/sides/cpu/rewrite.h"
#include "oracle/sides/cpu/server_pool.h"

struct CpuSide {
  const Scratch *scratch;
  guint arch;
  gboolean follows_nvcc;
  GCancellable *closing; /* ends the builds in the background */
  HostCompiler *compiler;
  KernelBuilder *builder;
  ServerPool *servers;
};

CpuSide *cpu_side_new(const Scratch *scratch, guint arch) {
  CpuSide *self = g_new(CpuSide, 1);
  *self = (CpuSide){.scratch = scratch, .arch = arch, .closing = g_cancellable_new()};
  self->compiler = host_compiler_new(scratch, self->closing);
  self->builder = kernel_builder_new(self->compiler, scratch, self->closing);
  self->servers = server_pool_new(self->compiler, scratch, self->closing);
  return self;
}

void cpu_side_set_arch(CpuSide *self, guint arch) { self->arch = arch; }

void cpu_side_follow_nvcc(CpuSide *self) { self->follows_nvcc = TRUE; }

void cpu_side_free(CpuSide *self) {
  g_cancellable_cancel(self->closing);
  server_pool_free(self->servers);
  kernel_builder_free(self->builder);
  host_compiler_free(self->compiler);
  g_object_unref(self->closing);
  g_free(self);
}

/* Appends the function that runs host code with the kernel's arguments; see host_entry.h. */
static void append_host_entry(GString *text, const Launch *launch, const char *host_code) {
  g_string_append(text, "\n\n#include <cureduce/host_entry.h>\n#line 1 \"the reference\"\n"
                        "static void __cureduce_host_entry(");
  for (guint i = 0; i < launch->parameters->len; i++)
    g_string_append_printf(text, "%s__CUREDUCE_PARAMETER((%s), %u) %s", i ? ", " : "",
                           launch->kernel, i, (const char *)launch->parameters->pdata[i]);
  g_string_append_printf(text, ") { %s\n; }", host_code);
}

/* A copy of the sources, in which the first begins with `prologue` and ends with the entry point
 * (see shim/entry.h). */
static GPtrArray *with_entry(const GPtrArray *sources, const char *prologue, const Launch *launch,
                             const char *host_code) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (host_code) append_host_entry(text, launch, host_code);
  g_string_append_printf(text, "\n\n__CUREDUCE_LAUNCH((%s), ",
                         host_code ? "__cureduce_host_entry" : launch->kernel);
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = &g_array_index(launch->allocations, Allocation, i);
    if (allocation->variable)
      g_string_append_printf(text, "{&%s, sizeof(%s)}, ", allocation->name, allocation->name);
  }
  g_string_append(text, ")\n");
  return sources_surround(sources, prologue, text->str);
}

static gboolean has_errors(const Unit *unit) {
  g_autoptr(GArray) diagnostics = diagnostics_read(unit);
  return diagnostics_find_error(diagnostics, NULL) != NULL;
}

/* Errors may just mean that cuda_runtime.h is missing. */
static const char *prologue_for(const CpuSide *self, const Unit *unit) {
  return self->follows_nvcc || has_errors(unit) ? "#include <cuda_runtime.h>\n#line 1\n" : "";
}

/* Rewrites the unit's sources for the host compiler. Returns NULL with either `error` or
 * `build->step.unsupported` set. */
static GPtrArray *prepare_sources(CpuSide *self, KernelBuild *build, const Unit *unit,
                                  const Launch *launch, const char *host_code, GError **error) {
  RewriteOptions options = {build->guards, host_compiler_is_clang(self->compiler), build->for_host};
  const char *prologue = prologue_for(self, unit);
  if (!has_errors(unit) && !expansion_is_needed(unit, build->flags)) {
    g_autoptr(GPtrArray) rewritten = rewrite_unit(unit, &options);
    return with_entry(rewritten, prologue, launch, host_code);
  }
  /* The launch may name macros too. */
  g_autoptr(GPtrArray) whole = with_entry(unit_sources(unit), prologue, launch, host_code);
  g_autoptr(Unit) expanded = kernel_builder_expand(self->builder, build, whole, error);
  return expanded ? rewrite_unit(expanded, &options) : NULL;
}

static Outcome *build_and_run(CpuSide *self, KernelBuild *build, const Unit *unit,
                              const Launch *launch, const CpuOptions *options, GError **error) {
  const char *device_library = includes_device_library(unit_sources(unit));
  if (device_library) {
    build->step.unsupported = g_strconcat("it uses ", device_library, NULL);
    return NULL;
  }
  g_autoptr(GPtrArray) sources =
      prepare_sources(self, build, unit, launch, options->host_code, error);
  g_autofree char *path =
      sources ? kernel_builder_compile(self->builder, build, sources, error) : NULL;
  if (!path) return NULL;
  KernelLibrary library = {path, build->step.folder, unit_sources(unit)};
  g_autoptr(GBytes) request = exchange_request(&library, launch, options);
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(GBytes) answer =
      server_pool_call(self->servers, request, options->timeout, &build->step.unsupported,
                       build->step.cancellable, error);
  g_autoptr(ServerRuns) runs = answer ? exchange_read_answer(answer, launch, options, error) : NULL;
  Outcome *outcome = runs ? findings_from_runs(runs, launch, &library) : NULL;
  if (outcome) outcome->seconds = g_timer_elapsed(timer, NULL);
  if (outcome && outcome->memory && options->host_code)
    outcome->writers = findings_written_elements(runs, launch);
  return outcome;
}

Outcome *cpu_side_run(CpuSide *self, const Unit *unit, const Launch *launch,
                      const CpuOptions *options, GCancellable *cancellable, GError **error) {
  g_autofree char *unsupported = NULL;
  if (!host_compiler_await(self->compiler, &unsupported, error))
    return unsupported ? outcome_new_unsupported(unsupported) : NULL;
  g_autoptr(Folder) folder = scratch_folder(self->scratch, error);
  if (!folder) return NULL;

  const char *const no_flags[] = {NULL};
  KernelBuild build = {.flags = options->flags ? options->flags : no_flags,
                       .arch = self->arch,
                       .guards = options->guards,
                       .for_host = options->host_code != NULL,
                       .step = {.folder = folder, .cancellable = cancellable}};
  Outcome *outcome = build_and_run(self, &build, unit, launch, options, error);
  unsupported = build.step.unsupported;
  return unsupported ? outcome_new_unsupported(unsupported) : outcome;
}

/* Returns the unit with its macros expanded, or NULL with either `error` or `unsupported` set. */
static Unit *expand(CpuSide *self, const Unit *unit, const char *const *flags, char **unsupported,
                    GCancellable *cancellable, GError **error) {
  if (!host_compiler_await(self->compiler, unsupported, error)) return NULL;
  g_autoptr(Folder) folder = scratch_folder(self->scratch, error);
  if (!folder) return NULL;
  KernelBuild build = {.flags = flags,
                       .arch = self->arch,
                       .guards = TRUE,
                       .step = {.folder = folder, .cancellable = cancellable}};
  g_autoptr(GPtrArray) sources = sources_surround(unit_sources(unit), prologue_for(self, unit), "");
  Unit *expanded = kernel_builder_expand(self->builder, &build, sources, error);
  *unsupported = build.step.unsupported;
  return expanded;
}

GPtrArray *cpu_side_add_device_checks(CpuSide *self, const Unit *unit, const char *const *flags,
                                      DeviceChecks checks, char **unsupported,
                                      GCancellable *cancellable, GError **error) {
  g_autoptr(Unit) expanded = NULL;
  if ((has_errors(unit) || expansion_is_needed(unit, flags)) &&
      !(expanded = expand(self, unit, flags, unsupported, cancellable, error)))
    return NULL;
  g_autoptr(GPtrArray) rewritten = rewrite_for_device(expanded ? expanded : unit, checks);
  g_autofree char *header = scratch_path(self->scratch, CPU_FILES "/device_checks.h");
  g_autofree char *prologue = g_strdup_printf("#include \"%s\"\n#line 1\n", header);
  /* The kernel's name may have macros in it. */
  g_autofree char *macros = expanded ? expansion_macros(unit_sources(unit)) : g_strdup("");
  return sources_surround(rewritten, prologue, macros);
}
