#include "cli/capture.h"

#include "base/error.h"
#include "capture/compare_runs.h"
#include "capture/replay.h"
#include "driver/record.h"
#include "driver/task.h"

#include <stdio.h>

enum { SHOWN_RANKS = 10 };

static void print_suspect_launch(const SuspectLaunch *suspect) {
  g_autofree char *launch = recorded_launch_describe(suspect->recorded);
  printf("The first wrong launch is %s\n%s", launch, suspect->message);
}

static void print_replay_summary(const ReplaySummary *summary, const RecordedLaunch *wrong) {
  g_autofree char *text = record_summarize(summary, wrong);
  fputs(text, stdout);
}

static int check_one(const Options *options, Tolerance tolerance, const Scratch *scratch,
                     GCancellable *cancellable, GError **error) {
  g_autoptr(Recording) recording =
      options->recording ? recording_open(options->recording, error)
                         : record_command(options, (const char **)options->arguments,
                                          options->record, scratch, cancellable, error);
  if (!recording) return EXIT_BAD_INPUT;
  g_auto(ReplaySummary) summary = replay_summary_start(recording);
  ReplaySettings settings = {NULL, tolerance, options->jobs, cancellable};
  g_autoptr(Replay) replay = replay_new(recording, &settings, &summary);
  const SuspectLaunch *suspect = replay_next(replay);
  if (g_cancellable_set_error_if_cancelled(cancellable, error)) return EXIT_MACHINERY;
  if (suspect) print_suspect_launch(suspect);
  print_replay_summary(&summary, suspect ? suspect->recorded : NULL);
  if (suspect) {
    puts("Nobody is blamed: only with the source can a fault of the program be ruled out.");
    return EXIT_SUCCESS;
  }
  if (!summary.omissions->len) puts("No launch differs from its PTX.");
  puts("PTX that is wrong already does not show here; for that, give the source, or --good and "
       "--bad.");
  return record_exit_status(&summary);
}

static int by_distance(gconstpointer a, gconstpointer b) {
  double one = ((const SuspectLaunch *)a)->distance, other = ((const SuspectLaunch *)b)->distance;
  return (one < other) - (one > other);
}

static gboolean print_ranking(GArray *suspects) {
  gboolean found = FALSE;
  for (guint i = 0; !found && i < suspects->len; i++)
    if ((found = g_array_index(suspects, SuspectLaunch, i).message != NULL))
      print_suspect_launch(&g_array_index(suspects, SuspectLaunch, i));
  g_array_sort(suspects, by_distance);
  if (suspects->len) puts("The largest differences, relative to the largest value stored:");
  for (guint i = 0; i < MIN(suspects->len, SHOWN_RANKS); i++) {
    const SuspectLaunch *suspect = &g_array_index(suspects, SuspectLaunch, i);
    g_autofree char *launch = recorded_launch_describe(suspect->recorded);
    printf("  %-8.2g %s%s\n", suspect->distance, launch, suspect->message ? "" : " (rounding)");
  }
  return found;
}

static Recording *record_line(const Options *options, const char *line, const Scratch *scratch,
                              GCancellable *cancellable, GError **error) {
  return record_command(options, (const char *[]){"/bin/sh", "-c", line, NULL}, NULL, scratch,
                        cancellable, error);
}

static int check_two(const Options *options, Tolerance tolerance, const Scratch *scratch,
                     GCancellable *cancellable, GError **error) {
  /* The second file replaces the first, which lives on while it is open. */
  g_autoptr(Recording) good = record_line(options, options->good, scratch, cancellable, error);
  g_autoptr(Recording) bad =
      good ? record_line(options, options->bad, scratch, cancellable, error) : NULL;
  g_autofree char *program = bad ? g_file_read_link("/proc/self/exe", error) : NULL;
  if (!program) return g_prefix_error(error, good ? "--bad: " : "--good: "), EXIT_BAD_INPUT;
  g_autoptr(Device) device = device_new(program);
  g_auto(ReplaySummary) summary = replay_summary_start(good);
  g_autoptr(GArray) suspects =
      compare_runs(good, bad, device, tolerance, &summary, cancellable, error);
  if (!suspects) return EXIT_MACHINERY;
  gboolean found = print_ranking(suspects);
  print_replay_summary(&summary, NULL);
  if (found) return EXIT_SUCCESS;
  if (!summary.omissions->len)
    puts("The kernels agree on the same inputs. If the runs differ, look at what the host gives "
         "them, or at how rounding grows.");
  return record_exit_status(&summary);
}

int capture_run(const Options *options, GCancellable *cancellable, GError **error) {
  OracleSettings settings = {0};
  if (!options_settle(options, &settings, error)) return EXIT_BAD_INPUT;
  g_strfreev((char **)settings.flags);
  g_autoptr(Scratch) scratch = scratch_new(error);
  if (!scratch) return EXIT_MACHINERY;
  return (options->good ? check_two : check_one)(options, settings.tolerance, scratch, cancellable,
                                                 error);
}
