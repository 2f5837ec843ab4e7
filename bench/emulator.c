/* Times the emulator, with all guards on, on one core.
 *
 *   emulator_bench FILE...
 *
 * Each file holds a kernel and its launch comment, as those in bench/emulator/ do. */
#include "oracle/sides/ptx/ptx.h"
#include "tests/support/fixture.h"

#include <sys/resource.h>
#include <time.h>

/* Short runs are repeated for this long, and their times averaged. */
#define MIN_SECONDS 0.2

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

static void print_outcome(const Outcome *outcome) {
  if (outcome->unsupported) g_print("  %s\n", outcome->unsupported);
  for (guint i = 0; i < outcome->findings->len; i++) {
    const Finding *finding = &g_array_index(outcome->findings, Finding, i);
    g_print("  %s, lines %u and %u: %s\n", verdict_name(finding->verdict), finding->line,
            finding->other_line, finding->message);
  }
}

static void measure(const char *name, const Fixture *fixture, const char *flags) {
  g_autoptr(Module) module = fixture_compile(fixture, flags);
  g_autoptr(Outcome) outcome = NULL;
  double parsing = 0, running = 0;
  guint64 steps = 0;
  guint rounds = 0;
  for (; rounds == 0 || parsing + running < MIN_SECONDS; rounds++) {
    g_clear_pointer(&outcome, outcome_free);
    double start = cpu_seconds();
    g_autoptr(PtxProgram) program = ptx_program_new(module, fixture->sources);
    double parsed = cpu_seconds();
    outcome = ptx_run(program, fixture->launch, &(PtxOptions){.guards = TRUE}, &steps, NULL);
    running += cpu_seconds() - parsed;
    parsing += parsed - start;
  }
  g_print("%-34s %-5s %9" G_GUINT64_FORMAT " %12" G_GUINT64_FORMAT " %9.3f %9.3f %9.0f\n", name,
          *flags ? flags : "-O3", launch_threads(fixture->launch), steps, parsing / rounds * 1e3,
          running / rounds * 1e3, steps * rounds / running * 1e-6);
  print_outcome(outcome);
}

int main(int argc, char **argv) {
  g_print("%-34s %-5s %9s %12s %9s %9s %9s\n", "kernel", "flags", "threads", "steps", "parse ms",
          "run ms", "M steps/s");
  for (int i = 1; i < argc; i++) {
    g_autofree char *path = g_canonicalize_filename(argv[i], NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(Fixture) fixture = fixture_load(path);
    measure(name, fixture, "-G");
    measure(name, fixture, "");
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  g_print("peak memory: %ld MB\n", usage.ru_maxrss / 1024);
  return 0;
}
