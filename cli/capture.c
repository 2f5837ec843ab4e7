#include "cli/capture.h"

#include "cli/task.h"
#include "grammar/error.h"
#include "oracle/capture/contrast.h"
#include "oracle/capture/replay.h"

#include <stdio.h>

enum { SHOWN_OMISSIONS = 20, SHOWN_RANKS = 10, SHOWN_OUTPUT = 1000 };

static void show_exit(const Exit *exit) {
  gsize length = strlen(g_strchomp(exit->output));
  const char *tail = exit->output + (length > SHOWN_OUTPUT ? length - SHOWN_OUTPUT : 0);
  if (length) fprintf(stderr, "%s%s\n", tail > exit->output ? "..." : "", tail);
  if (exit->status > 0) g_printerr("The program ended with status %d.\n", exit->status);
  if (exit->status < 0) g_printerr("The program was killed: %s.\n", g_strsignal(-exit->status));
}

Recording *capture_record(const Options *options, const char *const *argv, const char *path,
                          const Scratch *scratch, GCancellable *cancellable, GError **error) {
  g_autofree char *found = g_find_program_in_path(argv[0]);
  if (!found) return FAIL_NULL(error, ERROR_INPUT, "%s: there is no such program", argv[0]);
  g_autofree char *temporary = scratch_path(scratch, "recording");
  if (!path) path = temporary;
  RecordingLimits limits = {(guint64)options->max_recording << 20, options->per_kernel};
  g_autoptr(Exit) exit = recording_make(argv, path, limits, scratch, cancellable, error);
  if (!exit) return NULL;
  show_exit(exit);
  g_autoptr(Recording) recording = recording_open(path, error);
  if (recording && !recording->launches)
    return FAIL_NULL(error, ERROR_INPUT,
                     "no launch was seen; does the program run kernels, and is there a GPU here?");
  return g_steal_pointer(&recording);
}

char *capture_summarize(const Survey *survey, const Take *wrong) {
  GString *text = g_string_new(NULL);
  g_string_append_printf(text,
                         "%s %" G_GUINT64_FORMAT " agree and %" G_GUINT64_FORMAT
                         " differ only by rounding, of %" G_GUINT64_FORMAT " launches in all.\n",
                         wrong ? "Before it," : "Checked:", survey->agreeing, survey->rounding,
                         survey->launches);
  guint shown = 0;
  for (guint i = 0; i < survey->omissions->len; i++) {
    const Omission *omission = &g_array_index(survey->omissions, Omission, i);
    if ((wrong && omission->first > wrong->number) || ++shown > SHOWN_OMISSIONS) continue;
    if (shown == 1)
      g_string_append(text, wrong ? "Not checked, so an earlier launch may be wrong too:\n"
                                  : "Not checked, so any of these may be wrong:\n");
    g_autofree char *name = symbol_demangle(omission->kernel);
    g_string_append_printf(text, "  %" G_GUINT64_FORMAT " of %.100s", omission->count, name);
    if (omission->first)
      g_string_append_printf(text, ", from launch %" G_GUINT64_FORMAT, omission->first);
    g_string_append_printf(text, ": %s\n", omission->reason);
  }
  if (shown > SHOWN_OMISSIONS)
    g_string_append_printf(text, "  and %u more kinds\n", shown - SHOWN_OMISSIONS);
  return g_string_free(text, FALSE);
}

int capture_status(const Survey *survey) {
  return survey->omissions->len ? EXIT_UNCHECKED : EXIT_NO_FAILURE;
}

static void print_suspicion(const Suspicion *suspicion) {
  g_autofree char *launch = take_describe(suspicion->take);
  printf("The first wrong launch is %s\n%s", launch, suspicion->message);
}

static void print_survey(const Survey *survey, const Take *wrong) {
  g_autofree char *text = capture_summarize(survey, wrong);
  fputs(text, stdout);
}

static int check_one(const Options *options, Tolerance tolerance, const Scratch *scratch,
                     GCancellable *cancellable, GError **error) {
  g_autoptr(Recording) recording =
      options->recording ? recording_open(options->recording, error)
                         : capture_record(options, (const char **)options->arguments,
                                          options->record, scratch, cancellable, error);
  if (!recording) return EXIT_BAD_INPUT;
  g_auto(Survey) survey = survey_start(recording);
  ReplaySettings settings = {NULL, tolerance, options->jobs, cancellable};
  g_autoptr(Replay) replay = replay_new(recording, &settings, &survey);
  const Suspicion *suspicion = replay_next(replay);
  if (g_cancellable_set_error_if_cancelled(cancellable, error)) return EXIT_MACHINERY;
  if (suspicion) print_suspicion(suspicion);
  print_survey(&survey, suspicion ? suspicion->take : NULL);
  if (suspicion) {
    puts("Nobody is blamed: only with the source can a fault of the program be ruled out.");
    return EXIT_SUCCESS;
  }
  if (!survey.omissions->len) puts("No launch differs from its PTX.");
  puts("PTX that is wrong already does not show here; for that, give the source, or --good and "
       "--bad.");
  return capture_status(&survey);
}

static int by_distance(gconstpointer a, gconstpointer b) {
  double one = ((const Suspicion *)a)->distance, other = ((const Suspicion *)b)->distance;
  return (one < other) - (one > other);
}

static gboolean print_ranking(GArray *suspicions) {
  gboolean found = FALSE;
  for (guint i = 0; !found && i < suspicions->len; i++)
    if ((found = g_array_index(suspicions, Suspicion, i).message != NULL))
      print_suspicion(&g_array_index(suspicions, Suspicion, i));
  g_array_sort(suspicions, by_distance);
  if (suspicions->len) puts("The largest differences, relative to the largest value stored:");
  for (guint i = 0; i < MIN(suspicions->len, SHOWN_RANKS); i++) {
    const Suspicion *suspicion = &g_array_index(suspicions, Suspicion, i);
    g_autofree char *launch = take_describe(suspicion->take);
    printf("  %-8.2g %s%s\n", suspicion->distance, launch, suspicion->message ? "" : " (rounding)");
  }
  return found;
}

static Recording *record_line(const Options *options, const char *line, const Scratch *scratch,
                              GCancellable *cancellable, GError **error) {
  return capture_record(options, (const char *[]){"/bin/sh", "-c", line, NULL}, NULL, scratch,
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
  g_auto(Survey) survey = survey_start(good);
  g_autoptr(GArray) suspicions =
      contrast_recordings(good, bad, device, tolerance, &survey, cancellable, error);
  if (!suspicions) return EXIT_MACHINERY;
  gboolean found = print_ranking(suspicions);
  print_survey(&survey, NULL);
  if (found) return EXIT_SUCCESS;
  if (!survey.omissions->len)
    puts("The kernels agree on the same inputs. If the runs differ, look at what the host gives "
         "them, or at how rounding grows.");
  return capture_status(&survey);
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
