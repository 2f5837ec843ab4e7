/* The command line, and the options in a file's notes. What the command line gives wins. */
#pragma once

#include "oracle/oracle.h"

typedef struct {
  gboolean checking;  /* the subcommand is `check` */
  gboolean reporting; /* it is `report`, and the one file is a result folder */
  gboolean capturing; /* it is `capture` */
  gboolean doctoring; /* it is `doctor` */
  GStrv words;        /* the whole command line */
  gboolean inquiring; /* it is `status`, and the one file is a result folder */
  GStrv files;
  GStrv arguments; /* what follows `--`: those of the program, or the command to capture; or NULL */
  char *record, *recording, *good, *bad;
  int max_recording, per_kernel;
  char *oracle, *command;
  gboolean script; /* the user's commands decide: one of those two, or `good` and `bad` */
  GStrv conditions;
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

/* Prints the help and exits if that is asked for. Fails with a message for the user. */
Options *options_parse(char **argv, GError **error);
void options_free(Options *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* Where the result goes, once the files are listed. */
char *options_result_folder(const Options *self);

/* Checks the folders of --toolkit, and makes them absolute. */
gboolean options_find_toolkits(Options *self, GError **error);

/* Adds the options of a file's notes. Relative folders in them start from `folder`. */
gboolean options_add_notes(Options *self, const char *notes, const char *folder, GError **error);

/* Checks the values, and fills in all of `settings` but `program`. It borrows from the options, and
 * its flags are the caller's to g_strfreev(). */
gboolean options_settle(const Options *self, OracleSettings *settings, GError **error);

/* The options that decide a verdict, as notes hold them. */
char *options_format(const Options *self, const OracleSettings *settings);

/* Those that notes cannot hold, but that it takes to set up the oracle and the report again. */
char *options_format_rest(const Options *self);
