/* cureduce doctor, on this machine and with one thing after another taken away. */
#include "oracle/sides/toolkit.h"
#include "tests/support/user.h"

/* Checks one row of the table. The pattern starts at the row's text, and may go on to later lines.
 */
static void expect_row(const User *user, const char *status, const char *name, const char *text) {
  g_autofree char *pattern = g_strdup_printf("^%s +\\Q%s\\E +%s", status, name, text);
  if (!g_regex_match_simple(pattern, user->output, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
    g_error("no match for %s in:\n%s", pattern, user->output);
}

/* A real srun would look for its cluster. */
#define DOCTOR "PATH=$PWD:$PATH cureduce doctor"

static User *user_with_srun(void) {
  User *user = user_new();
  user_write(user, "srun.sh", "#!/bin/sh\necho slurm 1.2.3\n");
  user_run(user, "mv srun.sh srun");
  return user;
}

static void test_this_machine(void) {
  g_autoptr(User) user = user_with_srun();
  user_run(user, "CXX=g++ " DOCTOR);
  user_expect(user, 0, "The built-in oracle can run here");
  expect_row(user, "ok", "libclang", ".*clang version \\d+");
  expect_row(user, "ok", "C++ headers", "");
  expect_row(user, "ok", "host compiler", "g\\+\\+ \\d+.*sanitizers work$");
  expect_row(user, "ok", "NVRTC", "1\\d\\.\\d+\\.\\d+, /.*libnvrtc");
  expect_row(user, "ok", "CUDA headers", "/");
  expect_row(user, "ok", "srun", "slurm 1.2.3");
  expect_row(user, machine_has_gpu() ? "ok" : "missing", "GPU", "");
}

/* Each of these tools is installed, but fails when it is tried. */
static void test_broken_tools(void) {
  g_autoptr(User) user = user_with_srun();
  g_autoptr(Toolkit) toolkit = toolkit_find(NULL, NULL);
  user_write(user, "blind.sh", "#!/bin/sh\nexec g++ \"$@\" -fno-sanitize=all\n");
  user_write(user, "cuda/bin/nvcc.sh", "#!/bin/sh\necho unsupported GNU version; exit 1\n");
  user_write(user, "cuda/lib/libcupti.so", "no library");
  user_run(user,
           "ln -s \"$(dirname '%s')\"/libnvrtc* cuda/lib; mv cuda/bin/nvcc.sh cuda/bin/nvcc; "
           "CUDA_HOME=cuda CXX=$PWD/blind.sh " DOCTOR,
           toolkit->nvrtc);
  user_expect(user, 0, "The built-in oracle can run here");
  expect_row(user, "missing", "host compiler", "the sanitizers of g\\+\\+.*\n +rules out: .*cpu");
  expect_row(user, "missing", "CUDA headers", ".*/cuda has none");
  expect_row(user, "missing", "nvcc", "unsupported GNU version\n.*\n +to get it: .*g\\+\\+");
  expect_row(user, "missing", "CUPTI", ".*/cuda/lib/libcupti.so");
}

/* libclang reads the standard library of the g++ on PATH, wherever that is installed. */
static void test_compiler_module(void) {
  g_autoptr(User) user = user_with_srun();
  user_write(user, "gcc/bin/g++.sh", "#!/bin/sh\nexit 1\n");
  user_write(user, "gcc/lib/gcc/x86_64-pc-linux-gnu/11.2.0/crtbegin.o", "");
  user_write(user, "gcc/include/c++/11.2.0/cmath", "#error the module's own\n");
  user_run(user, "mv gcc/bin/g++.sh gcc/bin/g++; PATH=$PWD/gcc/bin:$PATH; CXX=none " DOCTOR);
  expect_row(user, "missing", "C++ headers", ".*the module's own");
}

static void test_no_oracle(void) {
  g_autoptr(User) user = user_with_srun();
  user_write(user, ".conda/envs/old/lib/libnvrtc.so.12", "");
  user_run(user, "HOME=$PWD CUDA_HOME=$(dirname \"$(command -v cureduce)\")/mock CXX=none " DOCTOR);
  user_expect(user, 3, "The built-in oracle cannot run here");
  expect_row(user, "missing", "host compiler", "CXX is none");
  expect_row(user, "missing", "NVRTC", ".*the mock compiles nothing");
  expect_row(user, "ok", "other toolkits", "(/.*\n +)*/.*/.conda/envs/old$");
  expect_row(user, "untried", "GPU", "it needs NVRTC");

  user_run(user, "TMPDIR=$PWD/gone " DOCTOR);
  user_expect(user, 3, "The built-in oracle cannot run here");
  expect_row(user, "missing", "TMPDIR", ".*/gone: No such file");
  expect_row(user, "untried", "NVRTC", "it needs TMPDIR");

  user_run(user, "cureduce doctor k.cu");
  user_expect(user, 2, "takes no");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/doctor/this-machine", test_this_machine);
  g_test_add_func("/doctor/broken-tools", test_broken_tools);
  g_test_add_func("/doctor/compiler-module", test_compiler_module);
  g_test_add_func("/doctor/no-oracle", test_no_oracle);
  return g_test_run();
}
