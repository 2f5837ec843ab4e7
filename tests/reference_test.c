/* The user's own reference: the verdict `differs`, its explanation, and its reduction.
 * reference_slow_test.c has more kinds of slips, and the report. */
#include "driver/reference_guess.h"
#include "oracle/reference/pattern.h"
#include "oracle/reference/pins.h"
#include "oracle/slurm/serialize.h"
#include "tests/support/fixture.h"
#include "tests/support/user.h"

#define BLUR "$ROOT/bench/cases/self-checking/blur/blur.cu"
#define PROGRAM "$ROOT/tests/reference/program.cu"
#define OTHERS "cureduce check $ROOT/tests/reference/others.cu --launch "
#define TWICE OTHERS "'twice<<<1, 8>>>(iota(8), zeros(8), 8)' "

/* Patterns and pins, from results that are made up. */

typedef gboolean IsWrong(guint index);

typedef struct {
  Fixture *fixture;
  Outcome *actual;
  ReferenceComparison *comparison;
} MadeUp;

static void made_up_clear(MadeUp *self) {
  comparison_free(self->comparison);
  outcome_free(self->actual);
  fixture_free(self->fixture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MadeUp, made_up_clear)

/* Thread i of 10 blocks writes element i of 1,000, which may be 25 rows of 40. The expected value
 * is `base` + i % `modulus`, and a wrong one is 1 more. */
static MadeUp make_up(IsWrong *is_wrong, gboolean has_rows, int base, int modulus) {
  enum { COUNT = 1000 };
  g_autofree char *text = g_strdup_printf("// cureduce: k<<<10, 100>>>(zeros(1000), 40, %d)\n"
                                          "__global__ void k(int *out, int w, int h) {}",
                                          has_rows ? 25 : 0);
  MadeUp self = {fixture_new(text), outcome_new(), NULL};
  int actual[COUNT], expected[COUNT];
  GArray *writers = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint64 i = 0; i < COUNT; i++) {
    expected[i] = base + (int)i % modulus;
    actual[i] = expected[i] + is_wrong(i);
    g_array_append_val(writers, i);
  }
  self.actual->memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  self.actual->writers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_ptr_array_add(self.actual->memory, g_bytes_new(actual, sizeof actual));
  g_ptr_array_add(self.actual->writers, writers);
  g_autoptr(GBytes) bytes = g_bytes_new(expected, sizeof expected);
  g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(ExpectedValues));
  g_array_append_vals(values, &(ExpectedValues){.bytes = bytes}, 1);
  self.comparison = comparison_new(self.fixture->launch, self.actual,
                                   (ReferenceResults){NULL, values}, (Tolerance){-1, 0}, 0);
  return self;
}

static gboolean everywhere(G_GNUC_UNUSED guint i) { return TRUE; }
static gboolean at_start(guint i) { return i < 3; }
static gboolean at_ends(guint i) { return i < 2 || i > 997; }
static gboolean at_one(guint i) { return i == 517; }
static gboolean in_run(guint i) { return i >= 150 && i < 260; }
static gboolean at_fourths(guint i) { return i % 4 == 3; }
static gboolean at_block_ends(guint i) { return i % 100 == 99; }
static gboolean at_squares(guint i) { return i * i % 101 == 4; }
static gboolean in_last_row(guint i) { return i >= 960; }
static gboolean in_first_column(guint i) { return i % 40 == 0; }
static gboolean on_border(guint i) { return i < 40 || i >= 960 || i % 40 == 0 || i % 40 == 39; }

static void test_patterns(void) {
  static const struct {
    IsWrong *is_wrong;
    gboolean has_rows;
    const char *pattern;
  } CASES[] = {
      {everywhere, FALSE, "all 1,000"},
      {at_start, FALSE, "the first 3 of 1,000, all in the first block"},
      {at_ends, FALSE, "the first 2 and the last 2 of 1,000"},
      {at_one, FALSE, "only [517] of 1,000, in block 5"},
      {in_run, FALSE, "a run of 110 of 1,000, from [150] to [259]"},
      {at_fourths, FALSE, "every 4th of 1,000, from [3] to [999]"},
      {at_block_ends, FALSE,
       "every 100th of 1,000, from [99] to [999], all by the last thread of a block"},
      {at_squares, FALSE, "19 of 1,000, scattered from [2] to [911]"},
      {in_last_row, TRUE, "the last row, in 25 rows of 40, all in the last block"},
      {in_first_column, TRUE, "the first column, in 25 rows of 40"},
      {on_border, TRUE, "the border, in 25 rows of 40"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_auto(MadeUp) made = make_up(CASES[i].is_wrong, CASES[i].has_rows, 1000, 7);
    Discrepancy discrepancy = {0};
    pattern_describe(made.comparison, 0, &discrepancy);
    g_assert_cmpstr(discrepancy.pattern, ==, CASES[i].pattern);
    g_assert_cmpuint(discrepancy.columns, ==, CASES[i].has_rows ? 40 : 64);
    for (guint j = 0; j < 1000; j++)
      g_assert_cmpint(discrepancy.picture[j], ==, CASES[i].is_wrong(j) ? CELL_WRONG : CELL_RIGHT);
    discrepancy_clear(&discrepancy);
  }
}

static Discrepancy choose_pins(const MadeUp *made) {
  Discrepancy discrepancy = {0};
  pins_choose(made->comparison, comparison_first_wrong(made->comparison), &discrepancy);
  return discrepancy;
}

static void test_pins(void) {
  g_auto(MadeUp) large = make_up(at_one, FALSE, 1000, 7), small = make_up(at_one, FALSE, 0, 3),
                 constant = make_up(everywhere, FALSE, 0, 1);
  g_assert_cmpuint(choose_pins(&large).pin_count, ==, 1);
  g_assert_true(choose_pins(&constant).guessable);
  Discrepancy several = choose_pins(&small);
  g_assert_cmpuint(several.pin_count, >, 3);
  g_assert_false(several.guessable);

  NumberPlace found;
  g_assert_true(pins_find(small.comparison, &several, &found));
  g_assert_cmpuint(found.index, ==, 517);
  /* It has the same wrong pair, 2 for 1, but nothing else. */
  g_auto(MadeUp) trivial = make_up(everywhere, FALSE, 1, 1);
  g_assert_false(pins_find(trivial.comparison, &several, &found));
}

static void test_serialized(void) {
  g_autoptr(Judgement) sent = judgement_new(VERDICT_DIFFERS);
  g_auto(MadeUp) made = make_up(at_one, FALSE, 0, 3);
  sent->difference = difference_new(made.fixture->launch, made.comparison->expected,
                                    made.actual->memory, 0, 517, 0);
  sent->discrepancy = choose_pins(&made);
  sent->discrepancy.counts = comparison_count_wrong(made.comparison);
  sent->discrepancy.culprit = g_strdup("$0 = 1 ;");
  pattern_describe(made.comparison, 0, &sent->discrepancy);
  g_autoptr(GVariant) serialized = g_variant_ref_sink(serialize_judgement(sent));
  g_autoptr(Judgement) got = deserialize_judgement(serialized);
  g_assert_cmpstr(got->discrepancy.culprit, ==, sent->discrepancy.culprit);
  g_assert_cmpstr(got->discrepancy.pattern, ==, sent->discrepancy.pattern);
  g_assert_cmpuint(got->discrepancy.counts.all, ==, 1);
  g_assert_cmpuint(got->discrepancy.pin_count, ==, sent->discrepancy.pin_count);
  g_assert_true(pins_find(made.comparison, &got->discrepancy, &(NumberPlace){0}));
}

static void test_guesses(void) {
  static const char *const CASES[][2] = {
      {"void init(float *v, int n) {} void gold(int count, float *d_y, const float *d_x) {}",
       "host gold(n, y, x)"},
      {"double sum(const float *v, int n) { return 0; }", "host y[0] = sum(x, n)"},
      {"float one(float v) { return v; }", "host for (int i = 0; i < n; i++) y[i] = one(x[i])"},
      {"const int WIDTH = 4; template <class T> void f(const T *a, T *b, int n, int width) {}",
       "host f(x, y, n, WIDTH)"},
      {"namespace std { template <class T> struct vector {}; }"
       "void f(const std::vector<float> &a, std::vector<float> &b) {}",
       "host std::vector<float> v0(x, x + n); std::vector<float> v1(y, y + n); f(v0, v1); "
       "std::copy(v1.begin(), v1.end(), y)"},
      {"void init(float *v, int n) {} void other(const double *a, double *b, int n) {}", NULL},
  };
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *text = g_strconcat("// cureduce: k<<<1, 1>>>(zeros(1), zeros(1), 1)\n"
                                        "__global__ void k(const float *x, float *y, int n) {}\n",
                                        CASES[i][0], NULL);
    g_autoptr(Fixture) fixture = fixture_new(text);
    g_auto(GStrv) guesses = reference_guess(fixture->unit);
    g_assert_cmpstr(guesses[0], ==, CASES[i][1]);
  }
}

/* The command. */

static void test_blur(void) {
  g_autoptr(User) user = user_new();
  g_autoptr(json_t) result = user_check(
      user, BLUR " --reference 'host blur_cpu(in, out, taps, n)' --launch '__constant__ taps = "
                 "{0.1, 0.2, 0.4, 0.2, 0.1}; blur<<<8, 128>>>(random(1000), out(1000), 1000)'");
  g_assert_cmpint(user->status, ==, 0);
  g_assert_cmpstr(json_member(result, "verdict"), ==, "differs");
  g_assert_cmpstr(json_member(result, "line"), ==, "15");
  g_assert_cmpstr(json_member(result, "index"), ==, "998");
  g_assert_cmpstr(json_member(result, "pattern"), ==, "the last 2 of 1,000, all in the last block");
  g_assert_cmpstr(json_member(result, "cure"), ==, "if (g >= n) g = n - 1;");
  g_assert_cmpstr(json_member(json_array_get(json_object_get(result, "lines"), 0), "right"), ==,
                  "0");
}

static const UserCase COMMANDS[] = {
    {"host-path", "",
     OTHERS "'signs<<<1, 2>>>({3, 0}, out(2))' "
            "--reference 'host for (int i = 0; i < 2; i++) out[i] = sign(in[i])'",
     0, "differs: others.cu:35: out[1]"},
    /* The 1 before the `=` is not a name that the launch defines. */
    {"expected-offset", "", OTHERS "'twice<<<1, 2>>>({4, 5}, out(2), 2) expected out + 1 = {11};'",
     0, "differs: others.cu:24: out[1]"},
    {"start-of-maximum", "",
     OTHERS "'largest<<<1, 2>>>({3, 1, -2, -5}, out(2)) expected out = {3, -2};'", 0,
     "line 43 is:  float most = -1e30f;"},
    /* Only a kernel that NVRTC compiles gets a cure. */
    {"limits",
     "#include <cfloat>\n#include <climits>\n"
     "__global__ void k(int *p) { *p = (FLT_MAX > INT_MAX) + 1; }\n",
     "cp k.txt k.cu && cureduce check k.cu --launch 'k<<<1, 1>>>(out(1)) expected p = {3};'", 0,
     "All values are right if line 3 is"},
    {"template-listed-once",
     "__global__ void a(int *p) {}\ntemplate <int N> __global__ void b(int *p) {}\n"
     "void f() { b<1><<<1, 1>>>(0); }\n",
     "cp k.txt k.cu && cureduce check k.cu", 2, "several kernels (a, b);"},
    {"unknown-name", "", TWICE "--reference 'host twice_cpu(d_in, out, n)'", 2,
     "the kernel's parameters (in, out, n)"},
    {"no-such-buffer", "1234", TWICE "--expected y=k.txt", 2, "no such buffer; it has in, out"},
    {"finding-first", "",
     OTHERS "'twice<<<1, 9>>>(iota(8), zeros(9), 9)' --reference 'host zeros_cpu(out, n)'", 0,
     "out-of-bounds: others.cu:24"},
    {"writes-what-was-there", "", TWICE "--reference 'host zeros_cpu(out, n)'", 0,
     "the last 7 of 8"},
    {"order-and-scratch", "",
     OTHERS "'dot<<<1, 32>>>(random(20000, -1, 1), random(20000), out(1), zeros(32), 20000)' "
            "--reference 'host *sum = dot_cpu(a, b, n)'",
     1, "Elements compared: 1 of sum."},
    {"cancellation", "",
     OTHERS "'u = random(32, 1000, 2000); residual<<<1, 32>>>(u, u, out(32))' "
            "--reference 'host for (int i = 0; i < 32; i++) r[i] = 0' | cat",
     0, "The kernel agrees with host"},
    {"overrun", "", TWICE "--reference 'host twice_cpu(in, out, n + 1)'", 2,
     "has a fault of its own (out-of-bounds): at others.cu:27 it reads in[8]"},
    {"writes-nothing", "", TWICE "--reference 'host twice_cpu(in, out, 0)'", 2,
     "nothing to compare"},
    {"wrong-length", "12345678", TWICE "--expected out=k.txt", 2,
     "2 expected values of int for out, but it has 8"},
    {"no-file", "", TWICE "--expected out=missing.npy", 2,
     "--expected out=missing.npy: No such file"},
    {"no-call", "", TWICE "--reference host", 2, "needs a call"},
};

static void write_doubles(const User *user, const char *name, const double *values, guint count) {
  g_autofree char *header =
      g_strdup_printf("{'descr': '<f8', 'fortran_order': False, 'shape': (%u,)}\n", count);
  g_autoptr(GString) bytes = g_string_new_len("\x93NUMPY\1\0", 8);
  g_string_append_c(g_string_append_c(bytes, (char)strlen(header)), 0);
  g_string_append_len(g_string_append(bytes, header), (const char *)values, count * sizeof *values);
  g_autofree char *path = g_build_filename(user->folder, name, NULL);
  g_assert_true(g_file_set_contents(path, bytes->str, bytes->len, NULL));
}

/* The file has doubles for a buffer of floats, and is named in a note. The result needs no file. */
static void test_expected(void) {
  g_autoptr(User) user = user_new();
  double want[100];
  for (guint i = 0; i < G_N_ELEMENTS(want); i++) want[i] = i / 3.0;
  write_doubles(user, "want.npy", want, G_N_ELEMENTS(want));
  user_write(user, "k.cu",
             "// cureduce: third<<<2, 64>>>(iota(100), out(100), 100)\n"
             "// cureduce: --expected thirds=want.npy\n"
             "__global__ void third(const float *whole, float *thirds, int n) {\n"
             "  int i = blockIdx.x * 64 + threadIdx.x;\n"
             "  if (i < n) thirds[i] = whole[min(i, n - 2)] / 3;\n"
             "}\n");
  user_run(user, "mkdir elsewhere && cd elsewhere && cureduce ../k.cu -o ../r --no-report "
                 "--remove-pass tokens,types,constants");
  user_expect(user, 0, "only the last of 100, in the last block");
  user_expect(user, 0, "expected thirds = {32.666668, 33};");
  user_run(user, "rm want.npy && cureduce check r/k.cu --expect differs");
  user_expect(user, 0, "whole[min(i, n - 2)] / 3;");
}

static void test_whole_program(void) {
  g_autoptr(User) user = user_new();
  if (user_run(user, ". " EMULATED_GPU "; command -v nvcc") != 0) {
    g_test_skip("needs nvcc");
    return;
  }
  user_run(user, ". " EMULATED_GPU "; nvcc -arch=sm_90 " PROGRAM
                 " && cureduce capture --record run -- ./a.out");
  user_expect(user, 1, "ended with status 1");
  user_run(user, "cureduce check " PROGRAM " --recording run");
  user_expect(user, 1, "The GPU did what the source says");
  user_expect(user, 1, "--recording run --reference 'host shift_cpu(n, step, in, out)'");
  const char *references[] = {"--reference 'host shift_cpu(n, step, in, out)'",
                              "--expected out=want.bin"};
  for (guint i = 0; i < G_N_ELEMENTS(references); i++) {
    user_run(user, "cureduce check " PROGRAM " --recording run %s", references[i]);
    user_expect(user, 0, "The first wrong launch is launch 2");
    user_expect(user, 0, "differs: program.cu:12: out[19]");
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/reference/patterns", test_patterns);
  g_test_add_func("/reference/pins", test_pins);
  g_test_add_func("/reference/serialized", test_serialized);
  g_test_add_func("/reference/guesses", test_guesses);
  g_test_add_func("/reference/blur", test_blur);
  user_add_cases("/reference/check/", COMMANDS, G_N_ELEMENTS(COMMANDS));
  g_test_add_func("/reference/expected", test_expected);
  g_test_add_func("/reference/whole-program", test_whole_program);
  return g_test_run();
}
