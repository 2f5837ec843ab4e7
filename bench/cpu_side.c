/* cpu_side_bench KERNEL.cu...: the time that the cpu side takes from a parsed source to its
 * findings, alone and on all cores at once. CXX chooses the compiler. */
#include "oracle/sides/cpu/cpu.h"
#include "tests/support/fixture.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 9, ARCH = 90, TIMEOUT_SECONDS = 5 };

typedef struct {
  CpuSide *side;
  Fixture *fixture;
  GThread *thread;
  double median;
} Timing;

static double time_once(const Timing *self) {
  g_autoptr(GTimer) timer = g_timer_new();
  CpuOptions options = {.guards = TRUE, .timeout = TIMEOUT_SECONDS};
  g_autoptr(Outcome) outcome =
      cpu_side_run(self->side, self->fixture->unit, self->fixture->launch, &options, NULL, NULL);
  if (!outcome || !outcome->memory) g_error("the kernel did not run to its end");
  return g_timer_elapsed(timer, NULL) * 1000;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static gpointer time_median(gpointer data) {
  Timing *self = data;
  double times[RUNS];
  for (guint i = 0; i < RUNS; i++) times[i] = time_once(self);
  qsort(times, RUNS, sizeof *times, compare_doubles);
  self->median = times[RUNS / 2];
  return NULL;
}

static void measure(CpuSide *side, const char *path, guint count) {
  g_autofree Timing *timings = g_new(Timing, count);
  for (guint i = 0; i < count; i++) timings[i] = (Timing){side, .fixture = fixture_load(path)};
  for (guint i = 0; i < count; i++)
    timings[i].thread = g_thread_new("timing", time_median, &timings[i]);
  double sum = 0;
  for (guint i = 0; i < count; i++) {
    g_thread_join(timings[i].thread);
    sum += timings[i].median;
    fixture_free(timings[i].fixture);
  }
  printf("%s, %u at once: %.0f ms\n", path, count, sum / count);
}

int main(int argc, char **argv) {
  if (argc < 2) return fputs("Usage: cpu_side_bench KERNEL.cu...\n", stderr), EXIT_FAILURE;
  g_autoptr(CpuSide) side = cpu_side_new(CUREDUCE_PROGRAM, fixture_scratch(), ARCH);
  g_autoptr(Fixture) first = fixture_load(argv[1]);
  printf("set-up and first run: %.0f ms\n", time_once(&(Timing){side, .fixture = first}));
  for (int i = 1; i < argc; i++) {
    measure(side, argv[i], 1);
    measure(side, argv[i], g_get_num_processors());
  }
  return EXIT_SUCCESS;
}
