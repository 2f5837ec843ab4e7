/* Fuzzes the answers of child processes: the NVRTC worker, the device's worker, the cpu side's
 * server and the parser's worker. Each runs code that may overwrite its memory. The linker puts the
 * __wrap_ functions here in the place of those in base/process.c. */
#include "base/process.h"
#include "driver/reference_guess.h"
#include "grammar/parse.h"
#include "grammar/symbol_table.h"
#include "oracle/compare.h"
#include "oracle/launch/bind.h"
#include "oracle/launch/guess.h"
#include "oracle/precheck/clang_precheck.h"
#include "oracle/sides/cpu/findings.h"
#include "oracle/sides/cpu/rewrite_question.h"
#include "oracle/sides/gpu/compiler.h"
#include "oracle/sides/gpu/device.h"
#include "oracle/sides/gpu/device_worker.h"
#include "oracle/sides/gpu/nvrtc_worker.h"
#include "tests/fuzz/target.h"
#include "tests/support/fixture.h"

enum { FROM_NVRTC, FROM_DEVICE, FROM_DEVICE_ON_QUESTIONS, FROM_CPU, FROM_PARSER, FROM_COUNT };

static const char KERNEL[] = "// cureduce: p = {p}; k<<<2, 2>>>(out(2), p)\n"
                             "__global__ void k(float *a, void **b) {}";

/* What the parser is asked about: it has each kind of type, query and symbol. */
static const char PARSED[] =
    "template <class T, int N> struct A { T t[N]; __device__ T operator()() { return t[N - 1]; } "
    "};\n"
    "struct B { unsigned a : 3; bool b; B *next; }; const int M = 2; __device__ short v[M];\n"
    "__global__ void k(A<float, M> a, B *b) { if (M) b->a = (int)a(); }\n"
    "void k_cpu(A<float, M> a, B *b) { int unset; b->a = unset + missing; }";
static const char PARSED_LAUNCH[] = "__device__ v = {1}; k<<<M, 1>>>({{1, 2}}, random<B>(M))";

/* Larger types only take longer. */
enum { LARGEST_TYPE = 4096 };

static guint sender;
static GBytes *answer;

/* While there is no `answer`, calls go to real children. Their answers are added to this, if it is
 * not NULL. */
static GPtrArray *recorded_seeds;

static GBytes *device_answer(DeviceStatus status) {
  const char *memory[] = {"1234567", "1234567", "printed", NULL};
  return bytes_of(g_variant_new("(usu^aay)", status, "H100", 90, memory));
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define UNUSED G_GNUC_UNUSED
Child *__wrap_child_start(UNUSED const Command *command, UNUSED GError **error) {
  return (Child *)&answer;
}

void __wrap_child_free(UNUSED Child *child) {}

GBytes *__real_child_call(Child *child, GBytes *request, double timeout, GCancellable *cancellable,
                          GError **error);

GBytes *__wrap_child_call(Child *child, GBytes *request, double timeout, GCancellable *cancellable,
                          GError **error) {
  if (!answer) {
    GBytes *real = __real_child_call(child, request, timeout, cancellable, error);
    if (recorded_seeds) seeds_add_choice(recorded_seeds, FROM_PARSER, g_bytes_ref(real));
    return real;
  }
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

static gboolean is_small(const QueryResults *results) {
  for (guint i = 0; i < results->listed->len; i++)
    if (((const Type *)results->listed->pdata[i])->size > LARGEST_TYPE) return FALSE;
  return TRUE;
}

static void use_queries(UnitHandle *unit, const LaunchSyntax *syntax) {
  g_autoptr(QueryResults) results = query_results_new(unit, NULL);
  if (!results || !is_small(results)) return;
  source_unref(query_results_literal_launch(results, syntax));
  for (guint i = 0; i < results->listed->len; i++)
    g_free(type_value_mask(results->listed->pdata[i]));
  G_GNUC_UNUSED g_autoptr(Source) guessed = answer ? guess_launch(unit, 0, NULL) : NULL;
  for (guint i = 0; i < syntax->values->len; i++) {
    Number count;
    if (query_results_number(results, syntax->values->pdata[i], &count) && count > LARGEST_TYPE)
      return;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(Launch) launch = bind_launch(syntax, results, NULL, 0, &error);
  g_assert_true(!launch != !error);
  g_assert_true(launch || answer);
}

static void use_symbols(UnitHandle *unit) {
  GPtrArray *sources = unit_handle_sources(unit);
  g_autoptr(GPtrArray) tokens = tokens_array_new(sources);
  g_autoptr(GPtrArray) trees = tree_array_new(tokens, language_of(sources));
  SymbolTable *table = symbol_table_new(trees, unit);
  const GPtrArray *symbols = symbol_table_symbols(table);
  for (guint i = 0; i < symbols->len; i++) symbol_is_written(symbols->pdata[i]);
  symbol_table_free(table);
}

/* Asks each question. An answer is used by the one whose type it has. */
static void ask_parser(void) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("k.cu", PARSED, -1));
  g_autoptr(Source) launch = source_new("launch", PARSED_LAUNCH, -1);
  g_autoptr(LaunchSyntax) syntax = launch_syntax_parse(launch, NULL);
  g_autoptr(UnitHandle) unit =
      queries_unit_new(fixture_parser(), sources, syntax, (UnitOptions){0});
  use_queries(unit, syntax);
  use_symbols(unit);
  g_free(unit_handle_first_error(unit));
  g_strfreev(reference_guess(unit));
  G_GNUC_UNUSED g_autoptr(ClangPrecheck) precheck = clang_precheck_new(unit, NULL);
  Rewritten rewritten;
  if (!rewrite_ask(unit, (RewriteRequest){.options.guards = TRUE}, NULL, &rewritten, NULL)) return;
  g_assert_cmpstr(((const Source *)rewritten.sources->pdata[0])->name, ==, "k.cu");
  g_ptr_array_unref(rewritten.sources);
}

void target_add_seeds(GPtrArray *seeds) {
  fixture_parser();
  recorded_seeds = seeds;
  ask_parser();
  recorded_seeds = NULL;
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
        (RunReport){TRUE, TRUE, 1, {{EVENT_UNDEFINED + run, 1, {64}, 3, "overflows"}}, 0, 0};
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
  } else if (sender == FROM_PARSER) {
    ask_parser();
  } else {
    g_autoptr(Outcome) outcome =
        sender == FROM_CPU ? run_on_cpu(fixture) : run_on_device(fixture->launch);
    use_outcome(outcome, fixture->launch);
  }
  answer = NULL;
}
