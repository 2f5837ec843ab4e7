/* What kernels print: its comparison, and the whole way from the sides to the reproducer. */
#include "oracle/printed.h"
#include "tests/ptx/harness.h"
#include "tests/support/user.h"

enum { SAME = -1, SHARED_LINE = PRINTED_BY_SEVERAL | PRINTED_OPEN_LINE };

static const struct {
  const char *expected, *actual;
  guint traits;
  int kind;
  PrintedBounds bounds;
} TEXTS[] = {
    {"0 5\n1 6\n", "1 6\n0 5\n", 0, SAME, {0}},
    {"0 5\n1 6\n", "0 6\n1 5\n", 0, DIFFERENCE_REAL, {0}},
    {"a\na\n", "a\n", 0, DIFFERENCE_REAL, {0}},
    {"a\n", "", 0, DIFFERENCE_REAL, {0}},
    {"1, 23, ", "23, 1, ", SHARED_LINE, SAME, {0}},
    {"1, 23, ", "12, 3, ", SHARED_LINE, DIFFERENCE_REAL, {0}},
    {"123", "231", SHARED_LINE | PRINTED_WORD_AT_START | PRINTED_WORD_AT_END, SAME, {0}},
    {"at   0x10 is 1\n", "at 0x7f10 is 1\n", PRINTED_POINTERS, SAME, {0}},
    {"at 0x10 is 1\n", "at 0x7f10 is 2\n", PRINTED_POINTERS, DIFFERENCE_REAL, {0}},
    {"100.000000 nan\n", "100.000008 -nan\n", PRINTED_FLOATS, SAME, {0}},
    {"1000000 1.0\n", "1000001 1.0\n", PRINTED_FLOATS, DIFFERENCE_REAL, {0}},
    {" 9.99\n", "10.00\n", PRINTED_FLOATS, DIFFERENCE_REAL, {0}},
    {" 9.99\n", "10.00\n", PRINTED_FLOATS, SAME, {.radius = 1e-6}},
    {"1.000001 2.0\n1.000002 3.0\n", "1.000002 2.0\n1.000001 3.0\n", PRINTED_FLOATS, SAME, {0}},
    {"5\n", "5.00001\n", PRINTED_FLOATS | PRINTED_BARE_FLOATS, SAME, {0}},
    {"0.000000e+00\n", "5.960464e-08\n", PRINTED_FLOATS, DIFFERENCE_ROUNDING, {.radius = 1e-7}},
    {"0.000000e+00\n", "5.960464e-03\n", PRINTED_FLOATS, DIFFERENCE_REAL, {.radius = 1e-7}},
    {"1\n", "2\n", 0, DIFFERENCE_ORDER, {.freedoms = FREEDOM_BIT(FREEDOM_ORDER)}},
    {"1\n", "2\n", 0, DIFFERENCE_UNDECIDED, {.freedoms = FREEDOM_BIT(FREEDOM_ROUNDING)}},
    {"1\n2\n3\n", "3\n", PRINTED_MUCH | PRINTED_BY_DEVICE, SAME, {0}},
    {"1\n2\n3\n", "3\n", PRINTED_MUCH, DIFFERENCE_REAL, {0}},
    {"1\n", "zu\n", PRINTED_OBSCURE, SAME, {0}},
};

static void test_comparison(void) {
  for (guint i = 0; i < G_N_ELEMENTS(TEXTS); i++) {
    g_autoptr(GString) expected = g_string_new(TEXTS[i].expected),
                       actual = g_string_new(TEXTS[i].actual);
    g_autoptr(Difference) difference =
        printed_compare(&(Printed){expected, 0}, &(Printed){actual, TEXTS[i].traits}, 0,
                        (Tolerance){-1, 0}, &TEXTS[i].bounds);
    if ((difference ? (int)difference->kind : SAME) != TEXTS[i].kind)
      g_test_fail_printf("row %u", i);
  }
}

static void check(const char *body, const char *verdict) {
  g_autoptr(User) user = user_new();
  g_autofree char *text = g_strdup_printf("// cureduce: k<<<2, 3>>>({1.000244140625}, zeros(1))\n"
                                          "__global__ void k(const float *x, int *n) { %s; }",
                                          body);
  user_write(user, "k.cu", text);
  user_run(user, "cureduce check k.cu --expect %s", verdict);
  user_expect(user, 0, verdict);
}

static void test_formats(void) {
  g_autoptr(Fixture) fixture =
      fixture_new("// cureduce: k<<<1, 1>>>(1.5)\n__global__ void k(float x) {\n"
                  "  printf(\"%-*d|%#x|%hd|%lld|%c|%.2s|%5.1f|%g|100%%\\n\", 4, -1, 255, 65537, "
                  "1ll << 40, 'c', \"abc\", x, x);\n}");
  g_autoptr(PtxProgram) program = harness_compile(fixture, "-G");
  g_autoptr(Outcome) outcome = harness_run_clean(program, fixture, (PtxOptions){.guards = TRUE});
  g_assert_cmpstr(outcome->printed.text->str, ==,
                  "-1  |0xff|1|1099511627776|c|ab|  1.5|1.5|100%\n");
  g_assert_cmpuint(outcome->printed.traits, ==,
                   PRINTED_FLOATS | PRINTED_BARE_FLOATS | PRINTED_WORD_AT_START);
}

static void test_sides_agree(void) {
  check("printf(\"%d at %p is %e\\n\", threadIdx.x, x, *x * *x); printf(\"end\\n\")", "agree");
  check("printf(\"%d\", threadIdx.x * 7)", "agree");
}

static void test_no_blame(void) {
  check("printf(\"%e\\n\", *x * *x - 1.00048828125f)", "rounding");
  check("printf(\"%lx\\n\", (long)x)", "mismatch");
}

static void test_reproducer(void) {
  if (!require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  if (user_run(user, ". " EMULATED_GPU "; command -v nvcc") != 0) {
    g_test_skip("there is no nvcc");
    return;
  }
  user_run(user,
           "cureduce \"$ROOT\"/tests/verdicts/wrong-result.printf-only.cu --suspect ptx -o result "
           ">log && grep printf result/*.cu && "
           ". " EMULATED_GPU " && nvcc -arch=sm_90 result/report/repro.cu -o repro && ./repro");
  user_expect(user, 1, "actual   ");
  user_run(user,
           ". " EMULATED_GPU " && nvcc -arch=sm_90 -G result/report/repro.cu -o repro && ./repro");
  user_expect(user, 0, "actual   ");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/printed/comparison", test_comparison);
  g_test_add_func("/printed/formats", test_formats);
  g_test_add_func("/printed/sides-agree", test_sides_agree);
  g_test_add_func("/printed/no-blame", test_no_blame);
  g_test_add_func("/printed/reproducer", test_reproducer);
  return g_test_run();
}
