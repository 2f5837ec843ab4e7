#include "oracle/builtin/evaluation.h"

#include "base/error.h"
#include "oracle/launch/bind.h"
#include "oracle/launch/queries.h"
#include "oracle/sides/tool.h"

/* A candidate may run this many times as long as the case that it was made from, and at least this
 * many thread-instructions, before it counts as endless. */
enum { STEP_FACTOR = 20, LEAST_STEPS = 2000000 };

/* Time limits, in seconds, for when the user gives none. */
enum { RUN_SECONDS = 60, LEAST_RUN_SECONDS = 3 };
#define KNOWN_HANG_SECONDS 0.25
#define SLOWEST_STEP_SECONDS 1e-7

/* What is known of one side. Sides that compile alike share one. */
typedef struct {
  gboolean on_host, nvcc;
  const Compiler *compiler;
  GStrv flags;
  Module *module;
  PtxProgram *program;
  Outcome *emulated, *native;
  guint64 steps;
  /* It is making `module`, or `native` on the host, and returns a GError or NULL. */
  GThread *thread;
} Run;

static void run_free(gpointer data) {
  Run *self = data;
  GError *error = self->thread ? g_thread_join(self->thread) : NULL;
  g_clear_error(&error);
  g_strfreev(self->flags);
  g_clear_pointer(&self->module, module_free);
  g_clear_pointer(&self->program, ptx_program_free);
  g_clear_pointer(&self->emulated, outcome_free);
  g_clear_pointer(&self->native, outcome_free);
  g_free(self);
}

static void forward(G_GNUC_UNUSED GCancellable *from, gpointer to) { g_cancellable_cancel(to); }

/* g++, and so nvcc, follows every path through headers that include each other without guards. */
static gboolean includes_end(const Unit *unit, GError **error) {
  g_autofree char *flaw = unit_first_error(unit);
  return !flaw || !strstr(flaw, "#include nested too deeply") ||
         FAIL(error, ERROR_INPUT, "Headers that include each other need #pragma once.");
}

Evaluation *evaluation_new(const Toolchain *toolchain, const Case *subject, const Judgement *goal,
                           GCancellable *cancellable) {
  Evaluation *self = g_new(Evaluation, 1);
  *self = (Evaluation){toolchain, subject, goal, cancellable,
                       .runs = g_ptr_array_new_with_free_func(run_free)};
  self->ending = g_cancellable_new();
  if (cancellable)
    self->forwarding = g_cancellable_connect(cancellable, G_CALLBACK(forward), self->ending, NULL);
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(subject->launch, &self->unbound);
  if (!syntax) return self;
  g_autofree char *epilogue = queries_epilogue(syntax);
  if (!(self->unit = unit_parse(toolchain->parser, subject->sources, epilogue)))
    g_set_error(&self->unbound, CUREDUCE_ERROR, ERROR_INPUT, "libclang crashed on %s",
                case_text(subject, 0)->name);
  else if (goal || includes_end(self->unit, &self->unbound))
    self->launch =
        bind_launch(syntax, self->unit, subject->data, toolchain->settings->seed, &self->unbound);
  return self;
}

void evaluation_free(Evaluation *self) {
  g_cancellable_disconnect(self->cancellable, self->forwarding);
  g_cancellable_cancel(self->ending);
  g_ptr_array_unref(self->runs);
  g_object_unref(self->ending);
  g_clear_pointer(&self->launch, launch_free);
  g_clear_pointer(&self->unit, unit_free);
  g_clear_error(&self->unbound);
  g_clear_error(&self->error);
  g_free(self);
}

gboolean evaluation_succeeded(Evaluation *self, GError **error) {
  if (!self->error && !g_cancellable_set_error_if_cancelled(self->cancellable, &self->error))
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&self->error));
  return FALSE;
}

gboolean evaluation_was_rejected(const Evaluation *self) {
  for (guint i = 0; i < self->runs->len; i++) {
    const Run *run = self->runs->pdata[i];
    if (!run->thread && run->module && run->module->status == MODULE_REJECTED) return TRUE;
  }
  return FALSE;
}

static Run *run_of(Evaluation *self, const Side *side) {
  gboolean on_host = side->kind == SIDE_CPU;
  g_auto(GStrv) flags = toolchain_flags(self->toolchain, side);
  for (guint i = 0; i < self->runs->len; i++) {
    Run *run = self->runs->pdata[i];
    if (run->on_host == on_host && g_strv_equal((const char **)run->flags, (const char **)flags) &&
        (on_host || (run->compiler == side->compiler && run->nvcc == side->nvcc)))
      return run;
  }
  Run run = {on_host, side->nvcc, side->compiler, .flags = g_steal_pointer(&flags)};
  g_ptr_array_add(self->runs, g_memdup2(&run, sizeof run));
  return self->runs->pdata[self->runs->len - 1];
}

/* Measured against this case's own unoptimized code once that has run, else against the goal's. */
static guint64 step_budget(Evaluation *self) {
  const Run *guard = run_of(self, self->toolchain->emulator);
  guint64 steps = self->goal ? self->goal->steps : 0;
  if (guard->emulated && guard->emulated->memory) steps = guard->steps;
  return steps ? MAX(STEP_FACTOR * steps, LEAST_STEPS) : 0;
}

/* A candidate is lost at its first finding that the goal does not have. */
static VerdictSet fatal_findings(const Evaluation *self) {
  return self->goal ? ~self->goal->findings : 0;
}

/* The emulator is slower than any other side, so what it counted bounds them all. */
static double run_timeout(Evaluation *self) {
  if (self->toolchain->settings->timeout) return self->toolchain->settings->timeout;
  if (self->goal && self->goal->verdict == VERDICT_HANG) return KNOWN_HANG_SECONDS;
  const Run *guard = run_of(self, self->toolchain->emulator);
  guint64 steps = step_budget(self) / STEP_FACTOR;
  if (steps || (guard->emulated && outcome_find(guard->emulated, VERDICT_HANG)))
    return LEAST_RUN_SECONDS + SLOWEST_STEP_SECONDS * steps;
  return self->goal ? MAX(LEAST_RUN_SECONDS, 3 * self->goal->seconds) : RUN_SECONDS;
}

/* One compile, or one run on the host: all that a thread of its own needs for it. */
typedef struct {
  const Evaluation *evaluation;
  Run *run;
  Compiler *compiler;
  CompileOptions compile_options;
  gboolean nvrtc_first;
  CpuOptions options;
} Job;

static gpointer run_job(gpointer data) {
  g_autofree Job *self = data;
  const Evaluation *evaluation = self->evaluation;
  GError *error = NULL;
  Run *run = self->run;
  if (run->on_host) {
    run->native = cpu_side_run(evaluation->toolchain->cpu, evaluation->unit, evaluation->launch,
                               &self->options, evaluation->ending, &error);
    return error;
  }
  CompileOptions compile_options = self->compile_options;
  for (compile_options.nvcc &= !self->nvrtc_first;; compile_options.nvcc = TRUE) {
    run->module =
        compiler_compile(self->compiler, evaluation->test_case->sources, evaluation->launch,
                         &compile_options, evaluation->ending, &error);
    if (!run->module || run->module->status != MODULE_REJECTED ||
        compile_options.nvcc == self->compile_options.nvcc)
      break;
    g_clear_pointer(&run->module, module_free);
  }
  return error;
}

static Job *job_new(Evaluation *self, const Side *side) {
  const Toolchain *toolchain = self->toolchain;
  Run *run = run_of(self, side);
  Job job = {self,
             run,
             side->compiler,
             {.flags = (const char **)run->flags,
              .arch = toolchain->arch,
              .nvcc = side->nvcc,
              .timeout = tool_compile_seconds(toolchain->settings->timeout)},
             side->fell_back && self->is_candidate,
             {.flags = (const char **)run->flags,
              .guards = run == run_of(self, toolchain->host),
              .stop_at = fatal_findings(self),
              .timeout = run_timeout(self)}};
  const Side *sides[] = {toolchain->suspect, toolchain->reference};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
    job.compile_options.cubin |=
        toolchain->device && sides[i]->kind == SIDE_GPU && run_of(self, sides[i]) == run;
  return g_memdup2(&job, sizeof job);
}

static gboolean is_started(const Run *run) { return run->thread || run->module || run->native; }

void evaluation_start(Evaluation *self, const Side *side) {
  Run *run = run_of(self, side);
  if (!is_started(run)) run->thread = g_thread_new("trial", run_job, job_new(self, side));
}

static Run *finish_job(Evaluation *self, const Side *side) {
  Run *run = run_of(self, side);
  g_autoptr(GError) error = NULL;
  if (run->thread)
    error = g_thread_join(g_steal_pointer(&run->thread));
  else if (!is_started(run) && !self->error)
    error = run_job(job_new(self, side));
  if (!self->error) self->error = g_steal_pointer(&error);
  return run;
}

const Module *evaluation_module(Evaluation *self, const Side *side) {
  Run *run = finish_job(self, side);
  if (!run->module)
    run->module =
        g_memdup2(&(Module){.status = MODULE_REJECTED, .log = g_strdup("")}, sizeof(Module));
  return run->module;
}

static const PtxProgram *program_of(Evaluation *self, const Side *side) {
  Run *run = run_of(self, side);
  const Module *module = evaluation_module(self, side);
  if (!run->program && module->status == MODULE_COMPILED)
    run->program = ptx_program_new(module, self->test_case->sources);
  return run->program;
}

const Outcome *evaluation_emulated(Evaluation *self, const Side *side) {
  Run *run = run_of(self, side);
  if (run->emulated) return run->emulated;
  const PtxProgram *program = program_of(self, side);
  if (!program) return run->emulated = outcome_new_unsupported(run->module->log);
  gboolean guards = run == run_of(self, self->toolchain->emulator);
  PtxOptions options = {.guards = guards,
                        .stop_at = guards ? fatal_findings(self) : 0,
                        .writers = guards,
                        .budget = step_budget(self)};
  return run->emulated = ptx_run(program, self->launch, &options, &run->steps, self->cancellable);
}

guint64 evaluation_steps(Evaluation *self, const Side *side) {
  evaluation_emulated(self, side);
  return run_of(self, side)->steps;
}

const Outcome *evaluation_outcome(Evaluation *self, const Side *side) {
  if (side->kind == SIDE_PTX) return evaluation_emulated(self, side);
  Run *run = finish_job(self, side);
  const Module *module = side->kind == SIDE_GPU ? evaluation_module(self, side) : NULL;
  if (!run->native && !self->error && module && module->status == MODULE_COMPILED)
    run->native = device_run(self->toolchain->device, module, self->launch, run_timeout(self),
                             self->cancellable, &self->error);
  if (!run->native) run->native = outcome_new_unsupported(module ? module->log : "");
  return run->native;
}

Outcome *evaluation_variant(Evaluation *self, const Side *side, guint variant) {
  const PtxProgram *program = program_of(self, side);
  if (!program || (variant && !ptx_program_may_vary(program))) return NULL;
  PtxOptions options = {.variant = variant, .budget = step_budget(self)};
  return ptx_run(program, self->launch, &options, NULL, self->cancellable);
}

GBytes *evaluation_trace(const Toolchain *toolchain, const Case *subject, guint64 thread,
                         const GArray *probes, GCancellable *cancellable) {
  g_autoptr(Evaluation) self = evaluation_new(toolchain, subject, NULL, cancellable);
  self->is_candidate = TRUE;
  if (!self->launch || !probes->len) return NULL;
  g_autofree char *header = scratch_path(toolchain->scratch, TRACE_HEADER);
  g_autoptr(Case) instrumented = trace_instrument(subject, probes, thread, header);
  gsize size = probes->len * sizeof(Sample);
  Allocation samples = {
      .name = g_strdup(TRACE_VARIABLE),
      .element = &RAW_BYTE,
      .data = {g_bytes_new_take(g_malloc0(size), size), g_array_new(FALSE, FALSE, sizeof(Pointer))},
      .variable = TRUE};
  g_array_append_val(self->launch->allocations, samples);
  self->test_case = instrumented;
  const PtxProgram *program = program_of(self, toolchain->emulator);
  if (!program) return NULL;
  g_autoptr(Outcome) outcome = ptx_run(program, self->launch, &(PtxOptions){0}, NULL, cancellable);
  return outcome->memory ? g_bytes_ref(outcome->memory->pdata[outcome->memory->len - 1]) : NULL;
}

GArray *evaluation_slice(const Toolchain *toolchain, const Case *subject,
                         const Judgement *judgement, GCancellable *cancellable) {
  g_autoptr(Evaluation) self = evaluation_new(toolchain, subject, judgement, cancellable);
  self->is_candidate = TRUE;
  const PtxProgram *program = self->launch ? program_of(self, toolchain->emulator) : NULL;
  const Difference *difference = judgement->difference;
  g_autoptr(GArray) lines = program ? ptx_slice(program, self->launch, difference->allocation,
                                                difference->index, step_budget(self), cancellable)
                                    : NULL;
  if (!lines) return NULL;
  GArray *slice = g_array_new(FALSE, FALSE, sizeof(SliceLine));
  for (guint i = 0; i < lines->len; i++) {
    const PtxLine *line = &g_array_index(lines, PtxLine, i);
    g_array_append_vals(slice, &(SliceLine){case_find(subject, line->file), line->line}, 1);
  }
  return slice;
}
