/* What the user asked for: the options of the command line (cli/command_line.h), and those in a
 * file's notes. What the command line gives wins. */
#pragma once

#include "oracle/oracle.h"

typedef enum {
  MODE_REDUCE,
  MODE_CHECK,
  MODE_CAPTURE,
  MODE_REPORT, /* for this and the next, the one file is a result folder */
  MODE_STATUS,
  MODE_DOCTOR,
} Mode;

typedef struct {
  Mode mode;
  GStrv words; /* the whole command line */
  GStrv files;
  GStrv arguments; /* what follows `--`: those of the program, or the command to capture; or NULL */
  char *record, *recording, *good, *bad;
  int max_recording, per_kernel;
  char *oracle, *command, *grammar;
  gboolean script; /* the user's commands decide: one of those two, or `good` and `bad` */
  GStrv guard_commands;
  int also_interesting;
  gboolean no_guards;
  char *launch;
  char *output;
  char *compile_commands;
  int jobs;
  gboolean jobs_given;
  char *slurm;
  double max_time, patience;
  guint64 skipped_passes; /* a bit for each */
  gboolean list_passes, print_diff;
  gboolean json;
  char *expect;
  gboolean version;
  gboolean no_report, anonymize;
  GStrv toolkits;

  /* Those that notes may give too. */
  char *suspect, *reference, *arch, *standard, *tolerance, *seed, *timeout;
  GStrv includes, defines, ignored;
} Options;

typedef Options *OptionsParser(char **argv, GError **error);

void options_free(Options *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* Where the result goes, once the files are listed. */
char *options_result_folder(const Options *self);

/* Checks the folders of --toolkit, and makes them absolute. */
gboolean options_find_toolkits(Options *self, GError **error);

/* Adds the options of a file's notes. Relative folders in them start from `folder`. */
gboolean options_add_notes(Options *self, const char *notes, const char *folder, GError **error);

/* The types of a GOptionEntry whose values are taken as bytes, whatever the locale. */
#define OPTION_TEXT G_OPTION_ARG_FILENAME
#define OPTION_TEXTS G_OPTION_ARG_FILENAME_ARRAY

/* Has a context fill in the options that notes may give too. */
void options_add_noted_entries(GOptionContext *context, Options *self);

/* The words before any `--`, with `-Idir` and `-std=c++17` spelled as GLib wants them. */
GStrv options_split_joined(char **words);

/* Reads the value of an option such as `90` or `10m`; NULL gives 0. */
gboolean options_read_seconds(const char *option, const char *text, double *seconds,
                              GError **error);
