/* The driver, called directly: loading an input, examining it, and reducing it. */
#include "base/error.h"
#include "driver/examine.h"
#include "driver/explain.h"
#include "driver/reduce.h"
#include "driver/report.h"
#include "tests/support/user.h"

/* The options of `cureduce NAME -j1 -o result --command COMMAND`, in the user's folder. */
static Options *options_for(const User *user, const char *name, const char *command) {
  Options *options = g_new0(Options, 1);
  options->files = g_new0(char *, 2);
  options->files[0] = g_build_filename(user->folder, name, NULL);
  options->output = g_build_filename(user->folder, "result", NULL);
  options->command = g_strdup(command);
  options->script = command != NULL;
  options->jobs = 1;
  options->patience = 1;
  return options;
}

static void test_load(void) {
  g_autoptr(User) user = user_new();
  user_write(
      user, "src/k.cu",
      "// cureduce: k<<<1, 1>>>(file(\"../u.bin\"))\n// cureduce: -DN=1 --seed 3 --arch sm_80\n"
      "#include \"a.h\"\n__global__ void k(int *p) { *p = A; }\n");
  user_write(user, "src/a.h", "#define A N\n");
  user_write(user, "u.bin", "1234");
  g_autoptr(Options) options = options_for(user, "src", NULL);
  options->seed = g_strdup("5");
  g_autoptr(GError) error = NULL;
  g_autoptr(Task) task = task_new(options, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(task->test_case->sources->len, ==, 2);
  g_assert_cmpstr(case_text(task->test_case, 0)->name, ==, "k.cu");
  g_assert_nonnull(strstr(task->test_case->launch->text, "k<<<1, 1>>>(file(\"u.bin\"))"));
  g_assert_true(g_hash_table_contains(task->test_case->data, "u.bin"));
  /* The notes add to the options, but the command line's seed wins. */
  g_autofree char *text = options_format(options, &task->settings);
  g_assert_cmpstr(text, ==, "--arch sm_80 --seed 5 -DN=1");
}

static void test_missing_file(void) {
  g_autoptr(User) user = user_new();
  g_autoptr(Options) options = options_for(user, "k.txt", "true");
  g_autoptr(GError) error = NULL;
  g_autoptr(Task) task = task_new(options, NULL, &error);
  g_assert_null(task);
  g_assert_error(error, CUREDUCE_ERROR, ERROR_INPUT);
}

static void expect_examined(const char *command, int status, const char *explanation) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.txt", "keep\n");
  g_autoptr(Options) options = options_for(user, "k.txt", command);
  g_autoptr(Task) task = task_new(options, NULL, NULL);
  g_autoptr(GError) error = NULL;
  examine_input(task, &error);
  g_assert_no_error(error);
  g_assert_cmpint(task_status(task), ==, status);
  g_autofree char *text = explain_in_words(task);
  g_assert_true(g_str_has_prefix(text, explanation));
}

static void test_examine(void) {
  expect_examined("grep -q keep k.txt", EXIT_SUCCESS, "interesting: the command accepts the input");
  expect_examined("grep -q gone k.txt", EXIT_NO_FAILURE, "agree: the command rejects the input");
}

static void count_call(G_GNUC_UNUSED const Checkpoint *checkpoint, G_GNUC_UNUSED const char *pass,
                       gpointer calls) {
  ++*(guint *)calls;
}

static void test_reduce(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.txt", "one\nkeep\ntwo\n");
  g_autoptr(Options) options = options_for(user, "k.txt", "grep -q keep k.txt");
  g_autoptr(Task) task = task_new(options, NULL, NULL);
  g_auto(ReduceResult) result = {0};
  g_autoptr(GError) error = NULL;
  guint calls = 0;
  int status = reduce_task(task, &(ReduceHooks){count_call, .data = &calls}, &result, &error);
  g_assert_no_error(error);
  g_assert_cmpint(status, ==, EXIT_SUCCESS);
  g_assert_true(result.is_saved);
  g_assert_true(result.record.checkpoint.stats.finished);
  g_assert_cmpuint(calls, >, 0);
  g_autofree char *reduced = user_read(user, "result/k.txt");
  g_assert_cmpstr(g_strstrip(reduced), ==, "keep");

  g_autofree char *summary = report_after_reduction(task, &result, NULL, &(ReduceResult){0});
  g_assert_nonnull(summary);
  g_autofree char *report = user_read(user, "result/report/report.md");
  g_assert_nonnull(strstr(report, "keep"));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/driver/load", test_load);
  g_test_add_func("/driver/missing-file", test_missing_file);
  g_test_add_func("/driver/examine", test_examine);
  g_test_add_func("/driver/reduce", test_reduce);
  return g_test_run();
}
