#include "oracle/sides/cpu/cpu.h"

#include "oracle/sides/cpu/diagnostics.h"
#include "oracle/sides/cpu/expand.h"
#include "oracle/sides/cpu/findings.h"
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
  const Source *main = sources->pdata[0];
  g_autoptr(GString) text = g_string_new(prologue);
  /* A byte order mark may only stand at the start. */
  guint start = g_str_has_prefix(main->text, "\xef\xbb\xbf") ? 3 : 0;
  g_string_append_len(text, main->text + start, main->length - start);
  if (host_code) append_host_entry(text, launch, host_code);
  g_string_append_printf(text, "\n\n__CUREDUCE_LAUNCH((%s), ",
                         host_code ? "__cureduce_host_entry" : launch->kernel);
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = &g_array_index(launch->allocations, Allocation, i);
    if (allocation->variable)
      g_string_append_printf(text, "{&%s, sizeof(%s)}, ", allocation->name, allocation->name);
  }
  g_string_append(text, ")\n");
  GPtrArray *result = source_array_new();
  g_ptr_array_add(result, source_new(main->name, text->str, text->len));
  for (guint i = 1; i < sources->len; i++) g_ptr_array_add(result, source_ref(sources->pdata[i]));
  return result;
}

/* Rewrites the unit's sources for the host compiler. Returns NULL with either `error` or
 * `build->step.unsupported` set. */
static GPtrArray *prepare_sources(CpuSide *self, KernelBuild *build, const Unit *unit,
                                  const Launch *launch, const char *host_code, GError **error) {
  RewriteOptions options = {build->guards, host_compiler_is_clang(self->compiler), build->for_host};
  g_autoptr(GArray) diagnostics = diagnostics_read(unit);
  const char *first_error = diagnostics_find_error(diagnostics, NULL);
  /* Errors may just mean that cuda_runtime.h is missing. */
  const char *prologue =
      self->follows_nvcc || first_error ? "#include <cuda_runtime.h>\n#line 1\n" : "";
  if (!first_error && !expansion_is_needed(unit, build->flags)) {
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
