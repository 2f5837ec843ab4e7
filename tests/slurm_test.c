/* --slurm against a real Slurm. The program runs itself again under tests/slurm/with-slurm. */
#include "oracle/slurm/job_signal.h"
#include "tests/support/user.h"

#include <sys/wait.h>
#include <unistd.h>

#define TOOLS CUREDUCE_ROOT "/tests/slurm"
#define REDUCE "cureduce in.txt --oracle " TOOLS "/check.sh --timeout 600 --no-report "

/* Slurm may kill a worker before it has cleaned up, and that is for a site's epilog to do. */
#define LOOSE_TMP "TMPDIR=$HERE "

/* The mock driver, on the nodes alone. */
#define GPU "--task-prolog=$HERE/gpu.sh"
#define GPU_PROLOG                                                                                 \
  "#!/bin/sh\necho export MOCK_CUDA=$HERE\necho export LD_LIBRARY_PATH=" MOCK_DRIVER

enum { CANNOT_SET_UP = 77 };

static User *user_start(void) {
  User *user = user_new();
  g_setenv("HERE", user->folder, TRUE);
  user_write(user, "gpu.sh", GPU_PROLOG);
  user_run(user, "seq 40 >in.txt");
  return user;
}

#define AWAIT_BOTH_NODES TOOLS "/await '[ $(sort -u $HERE/calls | wc -l) = 2 ]'"
#define NOTHING_LEFT TOOLS "/await '! squeue -h | grep . && ! pgrep -x \"cureduce|srun\"'"

static void assert_nothing_left(User *user) {
  user_run(user, NOTHING_LEFT);
  user_expect(user, 0, "");
}

static void assert_reduced(User *user) {
  user_run(user, "xargs <in.reduced/in.txt | grep -x '7 19 33'");
  user_expect(user, 0, "");
  assert_nothing_left(user);
}

/* The script waits in one call until the other node has had one. */
static void test_script(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "banner.sh", "#!/bin/sh\necho 'print Welcome! @cureduce> is ready.'\n");
  user_write(user, "at-3", AWAIT_BOTH_NODES);
  user_run(user, REDUCE "--slurm \"-c 2 --label --task-prolog=$HERE/banner.sh\" -j 4");
  user_expect(user, 0, "Slurm: 4 tests at once, on 2 workers of 2 CPUs");
  user_run(user, "sort -u calls | xargs; scontrol -o show job | wc -l");
  user_expect(user, 0, "one two\n2\n");
  assert_reduced(user);
}

/* Without these two, each test would wait 50 ms for a signal; see oracle/slurm/job_signal.h. */
static void test_sees_signals_coming(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "at-3",
             "cd /proc/$SLURM_TASK_PID; cat task/*/comm ../$(ps -o ppid= $SLURM_TASK_PID | "
             "xargs)/comm >$HERE/names");
  user_run(user, REDUCE "--slurm '' -j 1 && grep -x " JOB_SIGNAL_THREAD
                        " names && grep -x slurmstepd names");
  user_expect(user, 0, "");
  assert_reduced(user);
}

static void test_good_and_bad(void) {
  g_autoptr(User) user = user_start();
  user_run(user, "cureduce in.txt --slurm -N2 --good 'test $SLURM_JOB_ID && echo no' --bad "
                 "'test $(grep -cxE \"7|19|33\" in.txt) = 3 && echo yes || echo no' && "
                 "test -s in.reduced/report.tar.gz");
  user_expect(user, 0, "Slurm: 2 tests at once, on 2 workers of 1 CPU");
  assert_reduced(user);
}

/* The mock writes nothing, so any kernel that writes something goes wrong on it. The launch is
 * guessed, which like the report happens on a node. */
static void test_gpu_on_nodes(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "models", "A");
  user_write(user, "k.cu", "__global__ void k(int *o) { int a = 3; o[0] = a + N; o[1] = a * 2; }");
  user_run(user, "cureduce k.cu -DN=1 --slurm \"-n 2 " GPU "\"");
  user_expect(user, 0, "No launch given; tried k<<<");
  user_expect(user, 0, "verdict: mismatch");
  g_assert_cmpint(user_stat(user, "k.reduced", "tokens_after"), <, 20);
  user_run(user,
           "grep -e '--suspect gpu' k.reduced/k.cu && grep 'Mock A' k.reduced/report/report.md");
  user_expect(user, 0, "");
  assert_nothing_left(user);
}

/* The kernel is extracted on a node, and then needs none of the program's flags. */
static void test_whole_program(void) {
  g_autoptr(User) user = user_start();
  user_run(
      user,
      "in=\"$ROOT\"/tests/capture; cureduce \"$in\"/faults.cu -I \"$in\"/library --recording "
      "\"$in\"/faults.recording --slurm '-n 2' --no-report && ! grep -e -I faults.reduced/*.cu");
  user_expect(user, 0, "out-of-bounds: faults.cu:5: ");
  user_expect(user, 0, "Reduced from");
  assert_nothing_left(user);
}

/* With one job the search is always the same, so a lost test that was not repeated would show. */
static void test_lost_workers(void) {
  g_autoptr(User) user = user_start();
  user_run(user, REDUCE "-j 1 -o local && rm calls");
  user_write(user, "at-6", "scancel $SLURM_JOB_ID; sleep 600");
  user_write(user, "at-12", "kill -KILL $SLURM_TASK_PID; sleep 600");
  user_write(user, "at-18", "kill -KILL $(cat $HERE/srun.pid); sleep 600");
  user_write(user, "prolog.sh", "#!/bin/sh\necho $PPID >$HERE/srun.pid\n");
  user_run(user, LOOSE_TMP REDUCE
           "--slurm --prolog=$HERE/prolog.sh -j 1 2>log; grep -c 'Asking Slurm for another' log");
  user_expect(user, 0, "3\n");
  g_assert_cmpint(user_stat(user, "in.reduced", "oracle_calls"), ==,
                  user_stat(user, "local", "oracle_calls"));
  assert_reduced(user);
}

/* From some call on, the script fails on the second worker's node, as if its GPU were gone. */
static void test_broken_node(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "at-20",
             AWAIT_BOTH_NODES "; touch $HERE/broken-$(uniq $HERE/calls | sed -n 2p)");
  user_run(user, REDUCE "--slurm '-n 2 -c 2' && ls broken-*");
  user_expect(user, 0, "Reduced from");
  g_assert_null(strstr(user->output, "is flaky"));
  assert_reduced(user);
}

static void test_report_when_stopped(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "at-12", "kill -TERM $(cat $HERE/pid); sleep 600");
  user_run(user,
           "sh -c 'echo $$ >pid; exec \"$@\"' sh cureduce in.txt --oracle " TOOLS
           "/check.sh --timeout 600 --slurm ''; test $? = 143 -a -s in.reduced/report.tar.gz");
  user_expect(user, 0, "Stopped early");
  assert_nothing_left(user);
}

static void test_bad_options(void) {
  g_autoptr(User) user = user_start();
  user_run(user, REDUCE "--slurm '-p nowhere'");
  user_expect(user, 2, "invalid partition specified: nowhere");
  user_run(user, REDUCE "--slurm --bogus");
  user_expect(user, 2, "unrecognized option '--bogus'");
  user_run(user, REDUCE "--slurm gpu");
  user_expect(user, 2, "write only the options of srun");
  user_run(user, "cureduce in.txt --command true --slurm ''");
  user_expect(user, 2, "accepts an empty file");
  assert_nothing_left(user);
}

static void test_refuses_other_worker_environment(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "k.cu", "// cureduce: k<<<1, 1>>>()\n__global__ void k() {}");
  user_write(user, "older.sh", "#!/bin/sh\necho export CUDA_HOME=" MOCK_DRIVER "/..");
  user_run(user, "cureduce check k.cu --slurm --task-prolog=$HERE/older.sh");
  user_expect(user, 2, "its toolkit is libnvrtc.so, not libnvrtc.so.");
  user_write(user, "models", "A");
  user_write(user, "at-1", "echo B >$HERE/models");
  user_write(user, "at-3", TOOLS "/await 'grep Asking $HERE/log'");
  user_run(user, REDUCE "--slurm \"-n 2 " GPU "\" 2>log && cat log");
  user_expect(user, 0, "its GPU is Mock B, not Mock A");
  assert_reduced(user);
}

/* A shell's background job ignores SIGINT, so cureduce runs in the foreground and the sender of the
 * signal in the background. */
static void test_stopped(gconstpointer signal) {
  g_autoptr(User) user = user_start();
  user_write(user, "at-4", "touch $HERE/busy; sleep 600");
  const char *const cases[][2] = {{"-p closed", "squeue -h | grep PD"}, {"-n 5", "test -e busy"}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    user_run(user,
             "(" TOOLS "/await '%s'; kill -%s $(cat pid)) &\n"
             "sh -c 'echo $$ >pid; exec \"$@\"' sh " REDUCE "--slurm '%s'; s=$?; " NOTHING_LEFT
             " && exit $s",
             cases[i][1], (const char *)signal, cases[i][0]);
    user_expect(user, g_str_equal(signal, "INT") ? 130 : 137, "");
  }
}

static void test_cancelled_in_queue(void) {
  g_autoptr(User) user = user_start();
  user_run(user,
           "(" TOOLS "/await 'squeue -h | grep PD'; scancel -p closed; "
           "scontrol update Partition=closed State=UP) &\n" REDUCE "--slurm '-p closed'; s=$?; "
           "scontrol update Partition=closed State=DOWN; exit $s");
  user_expect(user, 0, "Asking Slurm for another");
  assert_reduced(user);
}

/* Slurm holds a requeued job back for a while, unless it is told not to. */
static void test_requeued(void) {
  g_autoptr(User) user = user_start();
  user_write(user, "at-16", "scontrol requeue $SLURM_JOB_ID; sleep 600");
  user_run(user,
           "grep -v gpus-per-node \"$ROOT\"/examples/reduce.sbatch >job && "
           "id=$(" LOOSE_TMP "sbatch --parsable -c 2 -o log job in.txt --oracle " TOOLS
           "/check.sh --timeout 600 --no-report) && " TOOLS
           "/await \"scontrol update JobId=$id StartTime=now; grep 'Reduced from' log\"; cat log");
  user_expect(user, 0, "Slurm: 4 tests at once, on 2 workers of 2 CPUs");
  user_expect(user, 0, "Resuming from");
  user_expect(user, 0, "Reduced from");
  assert_reduced(user);
}

static void test_skipped(void) {
  g_test_skip("there is no Slurm to test with; it takes root, slurmctld, slurmd and munge");
}

static int run_under_slurm(char **argv) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, TOOLS "/with-slurm");
  g_strv_builder_addv(builder, (const char **)argv);
  g_auto(GStrv) words = g_strv_builder_end(builder);
  int status = -1;
  g_spawn_sync(NULL, words, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int main(int argc, char **argv) {
  /* The tests cancel jobs and change partitions, which they must not do to a real cluster. */
  gboolean inside = getppid() == 1 && g_getenv("CUREDUCE_TEST_SLURM");
  int status = inside ? 0 : run_under_slurm(argv);
  if (!inside && status != CANNOT_SET_UP) return status;
  g_test_init(&argc, &argv, NULL);
  if (!inside) {
    g_test_add_func("/slurm/all", test_skipped);
    return g_test_run();
  }
  g_test_add_func("/slurm/script", test_script);
  g_test_add_func("/slurm/sees-signals-coming", test_sees_signals_coming);
  g_test_add_func("/slurm/good-and-bad", test_good_and_bad);
  g_test_add_func("/slurm/gpu-on-nodes", test_gpu_on_nodes);
  g_test_add_func("/slurm/whole-program", test_whole_program);
  g_test_add_func("/slurm/lost-workers", test_lost_workers);
  g_test_add_func("/slurm/broken-node", test_broken_node);
  g_test_add_func("/slurm/report-when-stopped", test_report_when_stopped);
  g_test_add_func("/slurm/bad-options", test_bad_options);
  g_test_add_func("/slurm/refuses-other-environment", test_refuses_other_worker_environment);
  g_test_add_data_func("/slurm/interrupted", "INT", test_stopped);
  g_test_add_data_func("/slurm/killed", "KILL", test_stopped);
  g_test_add_func("/slurm/cancelled-in-queue", test_cancelled_in_queue);
  g_test_add_func("/slurm/requeued", test_requeued);
  return g_test_run();
}
