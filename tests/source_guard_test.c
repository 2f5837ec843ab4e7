/* The checks that are compiled into device code, and the withdrawal of promises: the built-in
 * oracle on the cases in tests/source_guards/, and on the cpu side's cases without the cpu side. */
#include "grammar/notes.h"
#include "grammar/tokens.h"
#include "oracle/builtin/builtin.h"
#include "tests/support/case_file.h"
#include "tests/support/user.h"

/* The cpu side goes by the text of an #include, so it refuses this, and no compiler reads more. */
#define WITHOUT_CPU_SIDE "\n#if 0\n#include <mma.h>\n#endif\n"

/* The cpu side's cases that need a heap or a large stack, which the emulator lacks; that the
 * emulator calls out of bounds; that have an error for libclang outside all functions; and that
 * compute with __int128. */
static const char SKIPPED[] = "heap after-free heap-and-virtuals large-frames built-in-utilities "
                              "after-return returned-local write-to-constant each-text-once "
                              "arithmetic-in-odd-places";

static OracleSettings settings = {.executable = CUREDUCE_PROGRAM,
                                  .flags = (const char *[]){NULL},
                                  .suspect = "ptx",
                                  .tolerance = {-1, 0}};

static Case *case_of(const char *text) {
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("kernel.cu", text, -1));
  g_autoptr(Notes) notes = notes_read(sources->pdata[0]);
  g_autoptr(GHashTable) data = g_hash_table_new(g_str_hash, g_str_equal);
  return case_new(sources, notes->launch, data);
}

/* All tests share it, since setting it up takes longer than most of them do. */
static Toolchain *toolchain;

static Oracle *oracle_new(void) {
  if (!toolchain) toolchain = toolchain_new(&settings, FALSE, NULL);
  g_assert_nonnull(toolchain);
  Side *sides[] = {toolchain->suspect, toolchain->emulator};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++) sides[i]->nvcc = sides[i]->fell_back = FALSE;
  return builtin_oracle_new(toolchain);
}

static Judgement *examine(Oracle *oracle, const char *text) {
  g_autoptr(Case) test_case = case_of(text);
  g_autoptr(GError) error = NULL;
  Judgement *judgement = oracle->examine(oracle, test_case, NULL, &error);
  g_assert_no_error(error);
  g_test_message("line %u: %s", judgement->line, judgement->message ? judgement->message : "");
  for (guint i = 0; i < judgement->remarks->len; i++)
    g_test_message("%s", (const char *)judgement->remarks->pdata[i]);
  return judgement;
}

typedef struct {
  char *title, *text;
  gboolean is_own; /* else it is the cpu side's, whose lines and messages are not the emulator's */
} GuardCase;

/* A title is `VERDICT NAME`, and may end with `: PART OF THE FIRST REMARK`. */
static void test_case(gconstpointer data) {
  const GuardCase *self = data;
  g_autofree char *verdict = g_strndup(self->title, strcspn(self->title, " "));
  if (g_str_equal(verdict, "wrong-result") && !require_cuda_13_0()) return;
  g_autoptr(Oracle) oracle = oracle_new();
  g_autoptr(Judgement) judgement = examine(oracle, self->text);
  g_assert_cmpstr(verdict_name(judgement->verdict), ==, verdict);
  const char *remark = strstr(self->title, ": ");
  if (remark) {
    g_assert_cmpuint(judgement->remarks->len, >, 0);
    assert_contains(judgement->remarks->pdata[0], remark + strlen(": "));
  } else if (!verdict_is_finding(judgement->verdict)) {
    g_assert_cmphex(judgement->gaps, ==, 0);
    g_assert_false(judgement->risks & RISK_UNCHECKED_RESTRICT);
  }
  if (self->is_own) case_file_assert_mark(self->text, judgement->line, judgement->message);
}

#define MISCOMPILE(before, after)                                                                  \
  "// cureduce: k<<<1, 32>>>(random(64), out(32))\n"                                               \
  "__global__ void k(const int *in, unsigned *out) {\n" before                                     \
  "  long long a = in[threadIdx.x], b = in[32 + threadIdx.x], s = 0;\n"                            \
  "  for (int j = 0; j < 4; j++) s += a - b;\n"                                                    \
  "  out[threadIdx.x] = (unsigned)s * 33u + (unsigned)(s >> 32);\n}\n" after

/* Each candidate still has the miscompile, and only the first adds nothing that could take its
 * place. */
static void test_steps_add_no_risk(void) {
  static const char *const CANDIDATES[] = {
      MISCOMPILE("  float t[2] = {1, 2}; float u = t[in[0] & 1] * 2;\n", ""),
      MISCOMPILE("  float t[2]; float u = t[in[0] & 1] * 2;\n", ""),
      MISCOMPILE("  asm(\"mov.u32 %0, 1;\" : \"=r\"(out[threadIdx.x]));\n", ""),
  };
  if (!require_cuda_13_0()) return;
  g_autoptr(Oracle) oracle = oracle_new();
  g_autoptr(Judgement) goal = examine(oracle, MISCOMPILE("", ""));
  for (guint i = 0; i < G_N_ELEMENTS(CANDIDATES); i++) {
    g_autoptr(Judgement) own = examine(oracle, CANDIDATES[i]);
    g_assert_cmpint(own->verdict, ==, VERDICT_WRONG_RESULT);
    g_assert_cmpint(judgement_keeps(own, goal), ==, i == 0);
  }
}

static void test_flag(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "// cureduce: u = iota(32); k<<<1, 32>>>(u, u, out(32))\n"
             "__global__ void k(int *a, int *b, int *o) {\n"
             "  int t = threadIdx.x; a[t] = 1; b[t] = 2; o[t] = a[t];\n}\n");
  user_run(user, "cureduce check k.cu --suspect 'ptx -restrict --nvcc' --expect mismatch");
  user_expect(user, 0, "disappears without -restrict");
}

static void test_outside_header(void) {
  g_autoptr(User) user = user_new();
  user_run(user, "mkdir -p lib src");
  user_write(user, "lib/pure.h", "#define PURE __attribute__((const))\n");
  user_write(
      user, "src/k.cu",
      "// cureduce: k<<<1, 1>>>(iota(2), out(1))\n#include <pure.h>\n"
      "__device__ __noinline__ PURE int first(const int *p) { return *p; }\n"
      "__global__ void k(int *p, int *o) { int a = first(p); *p = 8; *o = first(p) - a; }\n");
  user_run(user, "cureduce check src/k.cu -I lib --expect mismatch");
  user_expect(user, 0, "the attribute const");
}

static void test_reduction_keeps_loop(void) {
  if (!require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  user_run(user, "cp \"$ROOT\"/tests/verdicts/wrong-result.two-shared-names.cu k.cu && "
                 "cureduce k.cu -j1 --no-report -o out && cat out/k.cu");
  user_expect(user, 0, "for (");
}

#define HERE "\"$ROOT\"/tests/source_guards/"

static void test_program(void) {
  g_autoptr(User) user = user_new();
  user_run(user, "cureduce check " HERE "program-undefined.cu --recording " HERE
                 "program-undefined.recording");
  user_expect(user, 0, "undefined: program-undefined.cu:5: ");
}

static void test_program_with_lambda(void) {
  g_autoptr(User) user = user_new();
  user_run(user,
           ". '" EMULATED_GPU "' && nvcc --extended-lambda -arch=sm_90 " HERE "late-overflow.cu && "
           "{ cureduce capture --record run -- ./a.out; cureduce check " HERE
           "late-overflow.cu --recording run; }");
  user_expect(user, 0, "undefined: late-overflow.cu:12: ");
}

/* What keeps the cpu side from running must not stay in the result as a shield for a new fault. */
static void test_reduction_without_cpu_side(void) {
  if (!require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  user_write(
      user, "k.cu",
      MISCOMPILE("  asm(\"mov.u32 %0, 1;\" : \"=r\"(out[threadIdx.x]));\n", WITHOUT_CPU_SIDE));
  user_run(user, "cureduce k.cu -j1 --no-report -o out && grep -c 'for (' out/k.cu && "
                 "cureduce check out/k.cu --expect wrong-result");
  user_expect(user, 0, "on cpu");
}

static void guard_case_free(gpointer data) {
  GuardCase *self = data;
  g_free(self->title);
  g_free(self->text);
  g_free(self);
}

static void add_cases(const char *group, const char *file, gboolean is_own, const char *ending) {
  g_auto(GStrv) cases = case_file_read(file);
  for (char **one = cases; *one; one += 2) {
    g_auto(GStrv) words = g_strsplit_set(one[0], " :", 3);
    if (!is_own && (is_among_words(words[0], strlen(words[0]), "hang device-fault", FALSE) ||
                    is_among_words(words[1], strlen(words[1]), SKIPPED, FALSE)))
      continue;
    GuardCase self = {g_strdup(one[0]), g_strconcat(one[1], ending, NULL), is_own};
    g_autofree char *path = g_strdup_printf("/source-guard/%s/%s-%s", group, words[0], words[1]);
    g_test_add_data_func_full(path, g_memdup2(&self, sizeof self), test_case, guard_case_free);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  add_cases("restrict", "tests/source_guards/restrict.cu", TRUE, "");
  add_cases("promise", "tests/source_guards/promises.cu", TRUE, "");
  add_cases("device", "tests/source_guards/device.cu", TRUE, WITHOUT_CPU_SIDE);
  add_cases("fault", "tests/cpu/faults.cu", FALSE, WITHOUT_CPU_SIDE);
  add_cases("correct", "tests/cpu/correct.cu", FALSE, WITHOUT_CPU_SIDE);
  g_test_add_func("/source-guard/steps-add-no-risk", test_steps_add_no_risk);
  g_test_add_func("/source-guard/flag", test_flag);
  g_test_add_func("/source-guard/outside-header", test_outside_header);
  g_test_add_func("/source-guard/reduction-keeps-loop", test_reduction_keeps_loop);
  g_test_add_func("/source-guard/reduction-without-cpu-side", test_reduction_without_cpu_side);
  g_test_add_func("/source-guard/program", test_program);
  g_test_add_func("/source-guard/program-with-lambda", test_program_with_lambda);
  int status = g_test_run();
  g_clear_pointer(&toolchain, toolchain_free);
  return status;
}
