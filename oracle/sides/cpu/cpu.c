#include "oracle/sides/cpu/cpu.h"

#include "base/error.h"
#include "base/process.h"
#include "oracle/sides/cpu/expand.h"
#include "oracle/sides/cpu/findings.h"
#include "oracle/sides/cpu/host.h"
#include "oracle/sides/cpu/remarks.h"
#include "oracle/sides/cpu/rewrite.h"

/* The server counts processor time, which on a busy machine passes much slower than ours. */
enum { WAIT_FACTOR = 20, WAIT_SECONDS = 60 };

struct CpuSide {
  const Scratch *scratch;
  guint arch;
  gboolean follows_nvcc;
  Host *host;
  ChildPool *servers;
};

CpuSide *cpu_side_new(const Scratch *scratch, guint arch) {
  CpuSide *self = g_new0(CpuSide, 1);
  self->scratch = scratch;
  self->host = host_new(scratch);
  self->arch = arch;
  const char *argv[] = {host_server_path(self->host), NULL};
  const char *environment[] = {"LD_BIND_NOW=1", NULL}; /* once, and not in every fork */
  self->servers = child_pool_new(&(Command){.argv = argv, .environment = environment});
  return self;
}

void cpu_side_set_arch(CpuSide *self, guint arch) { self->arch = arch; }

void cpu_side_follow_nvcc(CpuSide *self) { self->follows_nvcc = TRUE; }

void cpu_side_free(CpuSide *self) {
  child_pool_free(self->servers);
  host_free(self->host);
  g_free(self);
}

/* The sources, the first of them after a prologue and ending in the entry point (see shim/entry.h).
 */
static GPtrArray *with_entry(const GPtrArray *sources, const char *prologue, const Launch *launch) {
  const Source *main = sources->pdata[0];
  g_autoptr(GString) text = g_string_new(prologue);
  /* A byte order mark may only stand at the start. */
  guint start = g_str_has_prefix(main->text, "\xef\xbb\xbf") ? 3 : 0;
  g_string_append_len(text, main->text + start, main->length - start);
  g_string_append_printf(text, "\n\n__CUREDUCE_LAUNCH((%s), ", launch->kernel);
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

/* The sources for the host compiler. NULL with an error or a refusal. */
static GPtrArray *prepare(CpuSide *self, Build *build, const Unit *unit, const Launch *launch,
                          GError **error) {
  RewriteOptions options = {build->guards, host_is_clang(self->host)};
  g_autoptr(GArray) remarks = remarks_read(unit);
  const char *flaw = remarks_find_error(remarks, NULL);
  /* Errors may only mean that the header is missing. */
  const char *prologue = self->follows_nvcc || flaw ? "#include <cuda_runtime.h>\n#line 1\n" : "";
  if (!flaw && !expansion_is_needed(unit, build->flags)) {
    g_autoptr(GPtrArray) rewritten = rewrite_unit(unit, &options);
    return with_entry(rewritten, prologue, launch);
  }
  /* The launch may name macros too. */
  g_autoptr(GPtrArray) whole = with_entry(unit_sources(unit), prologue, launch);
  g_autoptr(Unit) expanded = host_expand(self->host, build, whole, error);
  return expanded ? rewrite_unit(expanded, &options) : NULL;
}

static Outcome *run_program(CpuSide *self, const Program *program, const Launch *launch,
                            const CpuOptions *options, GCancellable *cancellable, GError **error) {
  const char *refusal = host_await_server(self->host);
  if (host_had_mishap(self->host, error)) return NULL;
  if (refusal) return outcome_new_unsupported(refusal);
  g_autoptr(GBytes) request = exchange_request(program, launch, options);
  double patience = options->timeout > 0 ? WAIT_FACTOR * options->timeout + WAIT_SECONDS : 0;
  g_autoptr(GBytes) answer = child_pool_call(self->servers, request, patience, cancellable, error);
  if (!answer) g_prefix_error(error, "the cpu side's server: ");
  g_autoptr(Runs) runs = answer ? exchange_read_answer(answer, launch, options, error) : NULL;
  return runs ? findings_from_runs(runs, launch, program) : NULL;
}

Outcome *cpu_side_run(CpuSide *self, const Unit *unit, const Launch *launch,
                      const CpuOptions *options, GCancellable *cancellable, GError **error) {
  const char *no_compiler = host_await_compiler(self->host);
  if (host_had_mishap(self->host, error)) return NULL;
  if (no_compiler) return outcome_new_unsupported(no_compiler);
  g_autoptr(Folder) folder = scratch_folder(self->scratch, error);
  if (!folder) return NULL;

  const char *const no_flags[] = {NULL};
  Build build = {options->flags ? options->flags : no_flags,
                 self->arch,
                 options->guards,
                 folder,
                 cancellable,
                 NULL};
  g_autoptr(GPtrArray) sources = prepare(self, &build, unit, launch, error);
  g_autofree char *library = sources ? host_compile(self->host, &build, sources, error) : NULL;
  g_autofree char *refusal = build.refusal;
  if (!library) return refusal ? outcome_new_unsupported(refusal) : NULL;
  Program program = {library, folder, unit_sources(unit)};
  return run_program(self, &program, launch, options, cancellable, error);
}
