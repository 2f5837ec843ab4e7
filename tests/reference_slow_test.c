/* The user's own reference: kinds of slips, and a reduction with its report. */
#include "tests/support/user.h"

typedef struct {
  const char *launch, *code, *pattern, *cure;
} Slip;

/* The last is too large to be sliced whole. */
static const Slip SLIPS[] = {
    {"transpose<<<dim3(3, 2), dim3(16, 16)>>>(random(960), out(960), 40, 24)",
     "transpose_cpu(in, out, width, height)", "all but 2 of 960", "out[x * height + y] = value;"},
    {"threshold<<<4, 128>>>(random(500, 0, 99), zeros(500), 500, 50)",
     "threshold_cpu(in, mask, n, level)", "7 of 500, scattered from [53] to [458]",
     "bool on = value >= level;"},
    {"scale<<<2, 128>>>(random(1003), zeros(1003), 1003)", "scale_cpu({x, x + n}, y)",
     "the last 3 of 1,003, which the kernel never writes", "if (i <= n / 4) {"},
    {"total<<<1, 64>>>(random(1000), out(1), 1000)", "*sum = total_cpu(in, n)", "the only element",
     "for (int stride = 32; stride >= 1; stride /= 2) {"},
    {"matmul<<<dim3(1, 2), dim3(16, 16)>>>(random(480), random(288), zeros(240), 20, 12, 24)",
     "matmul_cpu(a, b, c, m, n, k)", "the last 19 rows, in 20 rows of 12",
     "sum += a[row * k + i] * b[i * n + col];"},
    {"push<<<2, 128>>>(random(200), 0.1, 200)", "push_cpu(particles, dt, n)",
     "all 200, only in the member .y", "particles[i].y += dt * particles[i].vy;"},
    {"smooth<<<dim3(3, 2), dim3(16, 16)>>>(random(960), out(960), 40, 24)",
     "smooth_cpu(u, v, nx, ny)", "the last 2 columns, in 24 rows of 40",
     "int right = min(x + 1, nx - 1);"},
    {"smooth<<<dim3(32, 64), dim3(16, 16)>>>(random(524288), out(524288), 512, 1024)",
     "smooth_cpu(u, v, nx, ny)", "the last 2 columns, in 1,024 rows of 512",
     "int right = min(x + 1, nx - 1);"},
};

static void test_slip(gconstpointer data) {
  const Slip *slip = data;
  g_autoptr(User) user = user_new();
  g_autofree char *arguments =
      g_strdup_printf("$ROOT/tests/reference/slips.cu --launch '%s' --reference 'host %s'",
                      slip->launch, slip->code);
  g_autoptr(json_t) result = user_check(user, arguments);
  g_assert_cmpstr(json_member(result, "verdict"), ==, "differs");
  g_assert_cmpstr(json_member(result, "pattern"), ==, slip->pattern);
  g_assert_cmpstr(json_member(result, "cure"), ==, slip->cure);
  user_run(user, "sed -n %sp $ROOT/tests/reference/slips.cu", json_member(result, "line"));
  user_expect(user, 0, "// slip");
}

/* The compiler's fault is never put down to the source, and its reduction drops the reference. */
static void test_miscompile(void) {
  if (!require_cuda_13_0()) return;
  g_autoptr(User) user = user_new();
  user_run(
      user,
      "cp $ROOT/bench/cases/wrong-result/in.bin . && cp "
      "$ROOT/bench/cases/wrong-result/sum_diff-small.cu k.cu && echo 'void mine() {}' >>k.cu && "
      "cureduce k.cu --suspect ptx --reference 'host mine()' --no-report && ! grep mine "
      "k.reduced/k.cu");
  user_expect(user, 0, "verdict: wrong-result");
}

/* 0 against 1, which constants would give. The run is stopped and resumed, and its report made
 * apart. */
static void test_reduction(void) {
  g_autoptr(User) user = user_new();
  user_write(user, "k.cu",
             "// cureduce: mark<<<2, 64>>>(random(128, 0, 19), out(128), 128)\n"
             "// cureduce: --reference 'host secret_cpu(levels, marks, n)'\n"
             "__global__ void mark(int *levels, int *marks, int n) {\n"
             "  int i = blockIdx.x * 64 + threadIdx.x;\n"
             "  if (i < n) marks[i] = levels[i] > 10;\n"
             "}\n"
             "void secret_cpu(int *levels, int *marks, int n) {\n"
             "  for (int i = 0; i < n; i++) marks[i] = levels[i] >= 10;\n"
             "}\n"
             "int unused() { return 1; }\n");
  const char *command = "cureduce k.cu --no-report --remove-pass tokens,types,data,lines,threads";
  user_run(user, "%s --max-time 0.01; %s", command, command);
  user_expect(user, 0, "Resuming from");
  g_autofree char *result = user_read(user, "k.reduced/k.cu");
  g_assert_nonnull(strstr(result, "mark<<<1, 64>>>({"));
  g_assert_nonnull(strstr(result, "if (i < n) marks[i] = levels[i] > 10;"));
  g_assert_nonnull(strstr(result, "marks[i] = levels[i] >= 10;"));
  g_assert_null(strstr(result, "unused"));

  user_run(user, ". " EMULATED_GPU "; cureduce report k.reduced --anonymize");
  user_expect(user, 0, "not a fault of the compiler");
  user_expect(user, 0, "repro.cu was built and run, and shows the failure");
  user_run(user,
           "grep -c 'class=\"wrong\"' k.reduced/report.html && cd k.reduced/report && "
           "! grep -E 'secret|levels|marks' * && grep compute_expected repro.cu && cat report.md");
  user_expect(user, 0, "cureduce check kernel.cu --expect differs");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(SLIPS); i++) {
    g_autofree char *path = g_strdup_printf("/reference/slip/%u-%.*s", i,
                                            (int)strcspn(SLIPS[i].launch, "<"), SLIPS[i].launch);
    g_test_add_data_func(path, &SLIPS[i], test_slip);
  }
  g_test_add_func("/reference/miscompile", test_miscompile);
  g_test_add_func("/reference/reduction", test_reduction);
  return g_test_run();
}
