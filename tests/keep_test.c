/* Regions between `cureduce: keep` and `cureduce: end`. */
#include "oracle/builtin/builtin.h"
#include "reducer/edit/keep.h"
#include "reducer/passes/table.h"
#include "tests/support/user.h"

#define REDUCE "cureduce --no-report -j1 --oracle check.sh -o result "

/* Outside a region, its layout, comment, dead code and uses of other names would all be removed. */
#define REGION                                                                                     \
  "\t// cureduce: keep\r\n   int  kept=twice( SEVEN ) ;  /* d\xe9j\xe0 */ \r\n\r\n"                \
  "  if (0) { kept++; }\n  // cureduce: end\n"

static const char KERNEL[] =
    "// cureduce: k<<<2, 2>>>(zeros(2))\n#include \"a.h\"\n#define SEVEN 7\n"
    "__device__ int twice(int x) { return 2 * x + one(); }\n__device__ int unused(int x) { return "
    "x; }\n__global__ void k(int *p) {\n  int gone = unused(3);\n  for (int i = 0; i < 2; i++) "
    "{\n" REGION
    "    p[1] = gone;\n  }\n  p[2] = /* cureduce: keep */ 1+ 2 /* cureduce: end */;\n}\n";

#define HEADER_REGION                                                                              \
  "// cureduce: keep\nstatic __device__ int   one( ) {return 1;}\n// cureduce: end"
static const char HEADER[] = "#pragma once\n__device__ int spare;\n" HEADER_REGION;

static void expect_once(const char *text, const char *part) {
  const char *found = strstr(text, part);
  if (!found || strstr(found + 1, part)) g_error("expected once:\n%s\nin:\n%s", part, text);
}

static void expect_regions(const char *kernel, const char *header) {
  expect_once(kernel, "\n" REGION);
  expect_once(kernel, "/* cureduce: keep */ 1+ 2 /* cureduce: end */");
  expect_once(header, HEADER_REGION);
  g_assert_null(strstr(kernel, HEADER_REGION));
}

/* Detours are among these edits. */
static void test_no_edit_touches_a_region(void) {
  OracleSettings settings = {CUREDUCE_PROGRAM, (const char *[]){NULL}, .suspect = "ptx",
                             .tolerance = {-1, 0}};
  g_autoptr(Toolchain) toolchain = toolchain_new(&settings, FALSE, NULL);
  g_autoptr(Oracle) oracle = builtin_oracle_new(toolchain);
  g_autoptr(GPtrArray) sources = source_array_new();
  g_ptr_array_add(sources, source_new("k.cu", KERNEL, -1));
  g_ptr_array_add(sources, source_new("a.h", HEADER, -1));
  g_autoptr(Source) launch = source_new("--launch", "k<<<1, 1>>>(zeros(3))", -1);
  g_autoptr(GHashTable) data = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(Case) test_case = case_new(sources, launch, data);
  g_autoptr(Judgement) judgement = oracle->examine(oracle, test_case, NULL, NULL);
  InterestingCase base = {test_case, judgement, measure_case(test_case)};
  for (gboolean traced = FALSE; traced <= TRUE; traced++) {
    g_autoptr(GPtrArray) proposals = passes_propose(&base, oracle, traced, TRUE, 0, NULL);
    guint count = 0;
    for (guint pass = 0; pass < proposals->len; pass++) {
      const GPtrArray *edits = proposals->pdata[pass];
      for (guint i = 0; edits && i < edits->len; i++, count++) {
        g_autoptr(GPtrArray) one = g_ptr_array_new();
        g_ptr_array_add(one, edits->pdata[i]);
        g_autoptr(Change) change = change_new(test_case, one);
        g_autoptr(Case) changed = change_apply(change, test_case);
        expect_regions(case_text(changed, 0)->text, case_text(changed, 1)->text);
      }
    }
    g_assert_cmpuint(count, >, 0);
  }
}

/* The first run is stopped early, so that the second resumes. */
static void test_reduction(gconstpointer options) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu", KERNEL);
  user_write(user, "a.h", HEADER);
  user_write(user, "check.sh", "grep -q 'p.2. =' k.cu");
  user_run(user,
           "for time in 0.001 1000; do cureduce k.cu a.h -o result -j1 --max-time $time %s || "
           "exit; done",
           (const char *)options);
  user_expect(user, 0, "Resuming");
  g_autofree char *kernel = user_read(user, "result/k.cu"), *header = user_read(user, "result/a.h");
  expect_regions(kernel, header);
  g_assert_null(strstr(kernel, "unused"));
  g_assert_null(strstr(header, "spare"));
}

static void test_other_languages(void) {
  static const char *const LEADERS[][2] = {
      {"f90", "  !"}, {"f", "C    "}, {"jl", "#"}, {"ll", ";"}};
  for (guint i = 0; i < G_N_ELEMENTS(LEADERS); i++) {
    g_autoptr(User) user = user_new();
    g_autofree char *name = g_strconcat("k.", LEADERS[i][0], NULL),
                    *result = g_strconcat("result/", name, NULL);
    g_autofree char *region =
        g_strdup_printf("%s cureduce: keep\n      x = 1  \n\n      y=2\n%s cureduce: end",
                        LEADERS[i][1], LEADERS[i][1]);
    g_autofree char *text = g_strconcat("      gone = 1\n      needed = 2\n", region, NULL);
    user_write(user, name, text);
    user_write(user, "check.sh", "grep -q needed \"$1\"");
    user_run(user, REDUCE "%s", name);
    user_expect(user, 0, "Reduced");
    g_autofree char *reduced = user_read(user, result), *line = g_strconcat("\n", region, NULL);
    expect_once(reduced, line);
    g_assert_null(strstr(reduced, "gone"));
  }
}

/* An anonymized report has no comments and no names, even from a kept region. */
static void test_privacy_wins(void) {
  g_autoptr(User) user = user_new();
  user_write(
      user, "k.cu",
      "// cureduce: keep\nint secret_name = 41; // secret remark\n// cureduce: end\nint b;\n");
  user_write(user, "check.sh", "grep -q 41 \"$1\"");
  user_run(user,
           "cureduce k.cu --oracle check.sh --anonymize >log 2>&1 && grep -c secret "
           "k.reduced/k.cu && tar -xzOf k.reduced/report.tar.gz >sent && grep ' = 41' sent && "
           "! grep secret sent");
  user_expect(user, 0, "int v1 = 41");
}

static void test_bad_markers(void) {
  static const char *const CASES[][2] = {
      {"int a;\n// cureduce: keep\nint b;", "k.cu:2: this `cureduce: keep` has no `cureduce: end`"},
      {"\n\nint a; /* cureduce: end */", "k.cu:3: this `cureduce: end` follows no"},
      {"// cureduce: keep\n// cureduce: keep\n// cureduce: end", "k.cu:1: this `cureduce: keep`"},
      {"#include \"a.h\"", "a.h:1: this `cureduce: end`"},
      {"\n// cureduce: keep\n// cureduce: k<<<1, 1>>>()\n// cureduce: end", "k.cu:2: this region"},
  };
  g_autoptr(User) user = user_new();
  user_write(user, "a.h", "// cureduce: end\r\n");
  for (guint i = 0; i < G_N_ELEMENTS(CASES); i++) {
    user_write(user, "k.cu", CASES[i][0]);
    user_run(user, "cureduce k.cu");
    user_expect(user, 2, CASES[i][1]);
  }
}

/* The formatter moves a comment out of its directive. */
static void test_region_in_a_directive(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "#define A /* cureduce: keep */ 1  + 1 /* cureduce: end */\nint a = A;\n");
  user_write(user, "check.sh", "grep -q 'define A' k.cu");
  user_run(user, REDUCE "k.cu");
  user_expect(user, 0, "#define A /* cureduce: keep */ 1  + 1 /* cureduce: end */");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/keep/no-edit-touches-a-region", test_no_edit_touches_a_region);
  g_test_add_data_func("/keep/built-in", "--suspect ptx --no-report", test_reduction);
  g_test_add_data_func("/keep/script", "--oracle check.sh --no-guards --no-report", test_reduction);
  g_test_add_func("/keep/other-languages", test_other_languages);
  g_test_add_func("/keep/privacy-wins", test_privacy_wins);
  g_test_add_func("/keep/bad-markers", test_bad_markers);
  g_test_add_func("/keep/region-in-a-directive", test_region_in_a_directive);
  return g_test_run();
}
