/* The emulator against what an H100 gave for the kernels that CUDA 13.0 miscompiles. */
#include "tests/ptx/harness.h"

#define CASES "bench/cases/wrong-result/"

enum { COLUMN_FILE, COLUMN_STAGE, COLUMN_WRONG = 3, COLUMN_INDEX, COLUMN_EXPECTED, COLUMN_ACTUAL };

static guint64 number(const char *text) { return g_ascii_strtoull(text, NULL, 0); }

static void test_case(gconstpointer line) {
  g_auto(GStrv) row = g_strsplit(line, "\t", -1);
  g_autofree char *path = g_strconcat(CASES, row[COLUMN_FILE], NULL);
  g_autoptr(Fixture) fixture = fixture_load(path);
  g_autoptr(PtxProgram) debug = harness_compile(fixture, "-G");
  g_autoptr(Outcome) reference = harness_run_clean(debug, fixture, (PtxOptions){.guards = TRUE});
  const guint32 *expected = harness_memory(reference, 1);
  guint64 index = number(row[COLUMN_INDEX]);
  g_assert_cmphex(expected[index], ==, number(row[COLUMN_EXPECTED]));

  /* A fault of ptxas is not in the PTX. */
  g_autoptr(Module) module = fixture_compile(fixture, "-Xptxas=-O0");
  gboolean shows = strcmp(row[COLUMN_STAGE], "nvvm") == 0;
  if (shows && !strstr(module->ptx, "release 13.0,")) {
    g_test_skip("the miscompile needs the NVVM of CUDA 13.0");
    return;
  }
  g_autoptr(PtxProgram) optimized = ptx_program_new(module, fixture->sources);
  g_autoptr(Outcome) suspect = harness_run_clean(optimized, fixture, (PtxOptions){0});
  const guint32 *actual = harness_memory(suspect, 1);
  guint wrong = 0;
  for (gsize i = 0; i < g_bytes_get_size(suspect->memory->pdata[1]) / sizeof *actual; i++)
    wrong += actual[i] != expected[i];
  g_assert_cmpuint(wrong, ==, shows ? number(row[COLUMN_WRONG]) : 0);
  if (shows) g_assert_cmphex(actual[index], ==, number(row[COLUMN_ACTUAL]));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autofree char *index = NULL;
  g_assert_true(g_file_get_contents(CUREDUCE_ROOT "/" CASES "index.tsv", &index, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(g_strchomp(index), "\n", -1);
  for (char **line = lines + 1; *line; line++) {
    g_autofree char *name =
        g_strdup_printf("/ptx/miscompile/%.*s", (int)strcspn(*line, "."), *line);
    g_test_add_data_func(name, *line, test_case);
  }
  return g_test_run();
}
