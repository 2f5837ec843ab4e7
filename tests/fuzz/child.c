/* Fuzzes the answers of child processes: the NVRTC worker, the device's worker and the cpu side's
 * server. Each runs code that may overwrite its memory. The linker puts the __wrap_ functions here
 * in the place of those in base/process.c. */
#include "base/process.h"
#include "oracle/compare.h"
#include "oracle/sides/cpu/findings.h"
#include "oracle/sides/gpu/compiler.h"
#include "oracle/sides/gpu/device.h"
#include "oracle/sides/gpu/device_worker.h"
#include "oracle/sides/gpu/nvrtc_worker.h"
#include "tests/fuzz/target.h"
#include "tests/support/fixture.h"

enum { FROM_NVRTC, FROM_DEVICE, FROM_DEVICE_ON_QUESTIONS, FROM_CPU, FROM_COUNT };

static const char KERNEL[] = "// cureduce: p = {p}; k<<<2, 2>>>(out(2), p)\n"
                             "__global__ void k(float *a, void **b) {}";

static guint sender;
static GBytes *answer;

static GBytes *device_answer(DeviceStatus status) {
  const char *memory[] = {"1234567", "1234567", NULL};
  return bytes_of(g_variant_new("(usu^aay)", status, "H100", 90, memory));
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define UNUSED G_GNUC_UNUSED
Child *__wrap_child_start(UNUSED const Command *command, UNUSED GError **error) {
  return (Child *)&answer;
}

void __wrap_child_free(UNUSED Child *child) {}

GBytes *__wrap_child_call(UNUSED Child *child, GBytes *request, UNUSED double timeout,
                          UNUSED GCancellable *cancellable, UNUSED GError **error) {
  gboolean question = g_bytes_get_size(request) == 1;
  return question && sender == FROM_DEVICE ? device_answer(DEVICE_RAN) : g_bytes_ref(answer);
}

GBytes *__wrap_child_pool_call(UNUSED ChildPool *pool, UNUSED GBytes *request,
                               UNUSED double timeout, UNUSED GCancellable *cancellable,
                               UNUSED GError **error) {
  return g_bytes_ref(answer);
}

Exit *__wrap_process_run(UNUSED const Command *command, UNUSED GCancellable *cancellable,
                         UNUSED GError **error) {
  return g_memdup2(&(Exit){.output = g_strdup("/folder/kernel.cu:2\n")}, sizeof(Exit));
}
/* NOLINTEND(bugprone-reserved-identifier) */

void target_add_seeds(GPtrArray *seeds) {
  for (int result = 0; result <= 6; result += 6)
    seeds_add_choice(seeds, FROM_NVRTC,
                     bytes_of(g_variant_new("(i^ay^ay^ay^aay)", result, "k.cu(1): error", "ptx",
                                            "cubin", (const char *[]){"_Z1k", NULL})));
  for (DeviceStatus status = 0; status <= DEVICE_BROKEN; status++) {
    seeds_add_choice(seeds, FROM_DEVICE, device_answer(status));
    seeds_add_choice(seeds, FROM_DEVICE_ON_QUESTIONS, device_answer(status));
  }
  struct {
    RunReport reports[RUN_COUNT];
    guint64 addresses[2], memory[RUN_COUNT][2];
  } runs = {.memory = {{1}, {2}}};
  for (guint run = 0; run < RUN_COUNT; run++)
    runs.reports[run] =
        (RunReport){TRUE, TRUE, 1, {{EVENT_UNDEFINED + run, 1, {64}, 3, "overflows"}}, 0};
  seeds_add_choice(seeds, FROM_CPU, g_bytes_new(&runs, sizeof runs));
}

static void use_outcome(const Outcome *outcome, const Launch *launch) {
  for (guint i = 0; outcome && i < outcome->findings->len; i++)
    g_free(launch_describe_thread(launch, g_array_index(outcome->findings, Finding, i).thread));
  if (!outcome || !outcome->memory) return;
  g_assert_cmpuint(outcome->memory->len, ==, launch->allocations->len);
  for (guint i = 0; i < launch->allocations->len; i++)
    g_assert_cmpuint(
        g_bytes_get_size(outcome->memory->pdata[i]), ==,
        g_bytes_get_size(g_array_index(launch->allocations, Allocation, i).data.bytes));
}

static void compile(const Fixture *fixture) {
  Toolkit toolkit = {.nvrtc = "", .includes = (char *[]){NULL}};
  g_autoptr(Compiler) compiler = compiler_new("", &toolkit, fixture_scratch());
  CompileOptions compile_options = {.flags = (const char *[]){NULL}, .arch = "90", .cubin = TRUE};
  g_autoptr(GError) error = NULL;
  g_autoptr(Module) module =
      compiler_compile(compiler, fixture->sources, fixture->launch, &compile_options, NULL, &error);
  g_assert_true(!module != !error);
  /* The symbols go on to the device's worker, as strings of a GVariant. */
  const char *symbol = module ? g_hash_table_lookup(module->symbols, "k") : NULL;
  if (symbol) g_bytes_unref(bytes_of(g_variant_new_string(symbol)));
}

static Outcome *run_on_device(const Launch *launch) {
  g_autoptr(Device) device = device_new("");
  g_autoptr(GBytes) cubin = g_bytes_new_static("cubin", 5);
  g_autoptr(GHashTable) symbols = g_hash_table_new(g_str_hash, g_str_equal);
  device_prepare_spare(device);
  return device_run(device, &(Module){.cubin = cubin, .symbols = symbols}, launch, 1, NULL, NULL);
}

static Outcome *run_on_cpu(const Fixture *fixture) {
  g_autoptr(ServerRuns) runs =
      exchange_read_answer(answer, fixture->launch, &(CpuOptions){.guards = TRUE}, NULL);
  KernelLibrary program = {"library", "/folder", fixture->sources};
  return runs ? findings_from_runs(runs, fixture->launch, &program) : NULL;
}

void target_run(GBytes *input) {
  static Fixture *fixture;
  if (!fixture) fixture = fixture_new(KERNEL);
  g_autoptr(GBytes) bytes = input_choose(input, FROM_COUNT, &sender);
  answer = bytes;
  if (sender == FROM_NVRTC) {
    compile(fixture);
    return;
  }
  g_autoptr(Outcome) outcome =
      sender == FROM_CPU ? run_on_cpu(fixture) : run_on_device(fixture->launch);
  use_outcome(outcome, fixture->launch);
}
