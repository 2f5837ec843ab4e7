/* Runs the kernels of tests/ptx/kernels/. Each is named after its verdict, and marks the lines that
 * the finding may name with `// here`. Those that agree check themselves with assertions, and have
 * a doubt just if they mark lines for it with `// doubt`. A `#line` makes the rest of a kernel's
 * file pass for a library. */
#include "tests/ptx/harness.h"

#define KERNELS CUREDUCE_ROOT "/tests/ptx/kernels"

enum { VARIANTS = 4 };

static void check_finding(const Fixture *fixture, Verdict verdict) {
  g_autoptr(PtxProgram) program = harness_compile(fixture, "-G");
  g_autoptr(Outcome) outcome = harness_run(program, fixture, (PtxOptions){.guards = TRUE});
  int winner = g_bit_nth_lsf(outcome_verdicts(outcome), -1);
  g_assert_cmpstr(verdict_name(winner < 0 ? VERDICT_AGREE : winner), ==, verdict_name(verdict));

  const Finding *finding = outcome_find(outcome, verdict);
  const Source *source = fixture->sources->pdata[0];
  g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
  g_test_message("line %u: %s", finding->line, finding->message);
  g_assert_cmpstr(finding->file, ==, source->name);
  g_assert_true(g_str_has_suffix(lines[finding->line - 1], "// here"));
  g_assert_cmpuint(finding->thread, <, launch_threads(fixture->launch));
}

/* Structs are left out, since their padding is anything. */
static void assert_same_memory(const Launch *launch, const GPtrArray *a, const GPtrArray *b) {
  for (guint i = 0; i < a->len; i++)
    if (g_array_index(launch->allocations, Allocation, i).element->kind != TYPE_STRUCT)
      g_assert_true(g_bytes_equal(a->pdata[i], b->pdata[i]));
}

static void check_doubts(const Source *source, const GArray *doubts) {
  g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
  for (guint i = 0; i < doubts->len; i++) {
    const Doubt *doubt = &g_array_index(doubts, Doubt, i);
    if (doubt->line && !g_str_has_suffix(lines[doubt->line - 1], "// doubt"))
      g_error("line %u: %s", doubt->line, doubt->message);
  }
  g_assert_cmpint(doubts->len > 0, ==, strstr(source->text, "// doubt") != NULL);
}

static void check_agreement(const Fixture *fixture) {
  g_autoptr(PtxProgram) debug = harness_compile(fixture, "-G");
  g_autoptr(Outcome) reference = harness_run_clean(debug, fixture, (PtxOptions){.guards = TRUE});
  check_doubts(fixture->sources->pdata[0], reference->doubts);
  for (guint variant = 1; variant <= VARIANTS; variant++) {
    g_autoptr(Outcome) other =
        harness_run_clean(debug, fixture, (PtxOptions){.guards = TRUE, .variant = variant});
    assert_same_memory(fixture->launch, reference->memory, other->memory);
  }

  g_autoptr(Module) module = fixture_compile(fixture, "-lineinfo");
  g_autoptr(PtxProgram) optimized = ptx_program_new(module, fixture->sources);
  g_autoptr(Outcome) suspect = harness_run_clean(optimized, fixture, (PtxOptions){0});
  assert_same_memory(fixture->launch, reference->memory, suspect->memory);
  g_autoptr(GPtrArray) device = fixture_run_on_device(fixture, module);
  if (device) assert_same_memory(fixture->launch, reference->memory, device);
}

static void test_kernel(gconstpointer name) {
  g_autofree char *path = g_build_filename(KERNELS, name, NULL);
  g_autofree char *word = g_strndup(name, strcspn(name, "."));
  g_autoptr(Fixture) fixture = fixture_load(path);
  Verdict verdict;
  g_assert_true(verdict_from_name(word, &verdict));
  if (verdict == VERDICT_AGREE)
    check_agreement(fixture);
  else
    check_finding(fixture, verdict);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(GDir) folder = g_dir_open(KERNELS, 0, NULL);
  for (const char *name; (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_strconcat("/ptx/kernel/", name, NULL);
    g_test_add_data_func_full(path, g_strdup(name), test_kernel, g_free);
  }
  return g_test_run();
}
