/* The shim's intrinsics against the device's or, where there is none, the emulator's. */
#include "oracle/sides/cpu/cpu.h"
#include "tests/ptx/harness.h"

#include <float.h>
#include <math.h>

/* As in the kernel. */
enum { RESULTS = 1, NAMES = 2, THREADS = 1024, NAME_SIZE = 32 };

/* Wide enough for the fast intrinsics. Near zero, their error is absolute. */
static const double RELATIVE_ERROR = 1e-5, FAST_ERROR = 1e-6;

static gboolean agree(const char *name, const guint64 *ours, const guint64 *theirs) {
  if (*ours == *theirs || name[0] != '~') return *ours == *theirs;
  double a, b;
  memcpy(&a, ours, sizeof a);
  memcpy(&b, theirs, sizeof b);
  double absolute = g_str_has_prefix(name, "~__") ? FAST_ERROR : FLT_MIN;
  return (isnan(a) && isnan(b)) || fabs(a - b) <= RELATIVE_ERROR * MIN(fabs(a), fabs(b)) + absolute;
}

static GPtrArray *device_memory(const Fixture *fixture) {
  g_autoptr(Module) module = fixture_compile(fixture, "--fmad=false");
  GPtrArray *memory = fixture_run_on_device(fixture, module);
  g_test_message("compared with the %s", memory ? "device" : "emulator");
  if (memory) return memory;
  g_autoptr(PtxProgram) program = ptx_program_new(module, fixture->sources);
  g_autoptr(Outcome) outcome = harness_run_clean(program, fixture, (PtxOptions){0});
  return g_ptr_array_ref(outcome->memory);
}

static void test_intrinsics(void) {
  g_autoptr(Fixture) fixture = fixture_load("tests/cpu/intrinsics.cu");
  g_autoptr(CpuSide) side = cpu_side_new(CUREDUCE_PROGRAM, fixture_scratch(), 90);
  g_autoptr(GError) error = NULL;
  g_autoptr(Outcome) outcome = cpu_side_run(side, fixture->unit, fixture->launch,
                                            &(CpuOptions){.guards = TRUE}, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpstr(outcome->unsupported, ==, NULL);
  if (outcome->findings->len) g_error("%s", g_array_index(outcome->findings, Finding, 0).message);
  g_autoptr(GPtrArray) expected = device_memory(fixture);

  const guint64 *ours = g_bytes_get_data(outcome->memory->pdata[RESULTS], NULL);
  const guint64 *theirs = g_bytes_get_data(expected->pdata[RESULTS], NULL);
  const char *names = g_bytes_get_data(outcome->memory->pdata[NAMES], NULL);
  for (gsize at = 0; at < g_bytes_get_size(expected->pdata[NAMES]); at += NAME_SIZE)
    g_assert_cmpstr(names + at, ==,
                    (const char *)g_bytes_get_data(expected->pdata[NAMES], NULL) + at);
  guint rows = 0;
  for (const char *name = g_bytes_get_data(expected->pdata[NAMES], NULL); *name;
       name += NAME_SIZE, rows++)
    for (guint i = rows * THREADS, wrong = 0; i < (rows + 1) * THREADS && wrong < 4; i++) {
      if (agree(name, ours + i, theirs + i)) continue;
      g_test_message("%s in thread %u: %#" G_GINT64_MODIFIER "x, not %#" G_GINT64_MODIFIER "x",
                     name, i % THREADS, ours[i], theirs[i]);
      g_test_fail();
      wrong++;
    }
  g_test_message("%u functions", rows);
  g_assert_cmpuint(rows, >, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/cpu/intrinsics", test_intrinsics);
  return g_test_run();
}
