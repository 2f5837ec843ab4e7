#include "cli/command_line.h"

#include "base/error.h"
#include "reducer/passes/table.h"

#include <sched.h>

/* By Mode. */
static const char *const SUBCOMMANDS[] = {NULL, "check", "capture", "report", "status", "doctor"};

static const char SUMMARY[] =
    "Shrinks a CUDA kernel that gives wrong results to a small reproducer.\n\n"
    "  cureduce kernel.cu [--launch SPEC]      compare the GPU with the CPU, under guards\n"
    "  cureduce program.cu [-- ARGS]           record a program, and reduce its wrong launch\n"
    "  cureduce FILE... --oracle check.sh      a script decides; exit 0 means \"still fails\"\n"
    "  cureduce FILE... --good CMD --bad CMD   both succeed, and what they print differs\n"
    "  cureduce check FILE... [OPTION...]      judge once and explain\n"
    "  cureduce capture -- COMMAND...          name the first wrong launch of any process\n"
    "  cureduce capture --good CMD --bad CMD   name the launch in which two runs part\n"
    "  cureduce status DIR                     say how far a reduction has come\n"
    "  cureduce report DIR [OPTION...]         write the bug report of a result again\n"
    "  cureduce doctor                         say what is installed, and what is missing";

static const char DESCRIPTION[] =
    "A launch is written as in CUDA, in --launch or in a comment in the file:\n"
    "  // cureduce: scale<<<2, 32>>>(random(64), out(64), 0.5)\n\n"
    "Exit status: 0 reduced, or a failure shown; 1 no failure; 2 bad usage or input; 3 the "
    "machine\n"
    "failed; 4 no wrong launch, but some were not checked; 128 plus the signal that stopped it.";

enum { DEFAULT_RECORDING_MIB = 1024, DEFAULT_PER_KERNEL = 32 };

static void add_recording_entries(GOptionContext *context, Options *self) {
  self->max_recording = DEFAULT_RECORDING_MIB;
  self->per_kernel = DEFAULT_PER_KERNEL;
  const GOptionEntry entries[] = {
      {"record", 0, 0, OPTION_TEXT, &self->record, "Keep the recording, which holds your data",
       "FILE"},
      {"recording", 0, 0, OPTION_TEXT, &self->recording, "Use a recording; nothing is run", "FILE"},
      {"max-recording", 0, 0, G_OPTION_ARG_INT, &self->max_recording,
       "The most disk that a recording takes (1024)", "MIB"},
      {"per-kernel", 0, 0, G_OPTION_ARG_INT, &self->per_kernel,
       "Launches of each kernel to record before sampling (32)", "N"},
      {0},
  };
  g_option_context_add_main_entries(context, entries, NULL);
}

static void add_script_entries(GOptionContext *context, Options *self) {
  const GOptionEntry entries[] = {
      {"oracle", 0, 0, OPTION_TEXT, &self->oracle,
       "A script that exits with 0 while the failure shows", "SCRIPT"},
      {"command", 'c', 0, OPTION_TEXT, &self->command, "A shell command that does the same", "CMD"},
      {"good", 0, 0, OPTION_TEXT, &self->good, "A shell command that prints the right output",
       "CMD"},
      {"bad", 0, 0, OPTION_TEXT, &self->bad, "One that prints the wrong output, or crashes", "CMD"},
      {"guard", 0, 0, OPTION_TEXTS, &self->guard_commands, "One that every candidate must pass",
       "CMD"},
      {"grammar", 0, 0, OPTION_TEXT, &self->grammar, "Parse the files with a tree-sitter grammar",
       "LIB.so"},
      {"no-guards", 0, 0, G_OPTION_ARG_NONE, &self->no_guards,
       "Let these commands see code with undefined behavior", NULL},
      {"also-interesting", 0, 0, G_OPTION_ARG_INT, &self->also_interesting,
       "Save candidates for which the test exits with this", "STATUS"},
      {0},
  };
  g_option_context_add_main_entries(context, entries, NULL);
}

static void add_capture_entries(GOptionContext *context, Options *self) {
  const GOptionEntry entries[] = {
      {"good", 0, 0, OPTION_TEXT, &self->good, "A shell command that runs the program rightly",
       "CMD"},
      {"bad", 0, 0, OPTION_TEXT, &self->bad, "One that runs it wrongly", "CMD"},
      {"tolerance", 0, 0, OPTION_TEXT, &self->tolerance, "How far floats may differ", "REL[,ABS]"},
      {"jobs", 'j', 0, G_OPTION_ARG_INT, &self->jobs, "Launches to replay at once", "N"},
      {G_OPTION_REMAINING, 0, 0, OPTION_TEXTS, &self->files, NULL, "-- COMMAND..."},
      {0},
  };
  g_option_context_add_main_entries(context, entries, NULL);
}

static gboolean check_recording_usage(const Options *self, GError **error) {
  if (self->max_recording < 1 || self->per_kernel < 1)
    return FAIL(error, ERROR_INPUT, "--max-recording and --per-kernel must be at least 1");
  if (self->recording && (self->record || self->arguments))
    return FAIL(error, ERROR_INPUT, "--recording runs nothing, so it takes no --record and no --");
  if ((self->script || self->launch) && (self->record || self->recording || self->arguments))
    return FAIL(
        error, ERROR_INPUT,
        "--, --record and --recording are for a whole program, not for --oracle or --launch");
  if (self->mode != MODE_CAPTURE) return TRUE;
  int ways = (self->arguments && self->arguments[0]) + !!self->recording + !!self->good;
  if (self->files || ways != 1 || !self->good != !self->bad || (self->good && self->record))
    return FAIL(error, ERROR_INPUT,
                "cureduce capture takes [--record FILE] -- COMMAND, or --recording FILE, or --good "
                "CMD --bad CMD");
  return TRUE;
}

static gboolean check_script_usage(Options *self, GError **error) {
  self->script =
      self->mode != MODE_CAPTURE && (self->oracle || self->command || self->good || self->bad);
  if (self->script && !self->good != !self->bad)
    return FAIL(error, ERROR_INPUT, "--good and --bad go together");
  if (self->script && !!self->oracle + !!self->command + !!self->good > 1)
    return FAIL(
        error, ERROR_INPUT,
        "give one of --oracle, --command, and --good with --bad; --guard adds a check to it");
  if (!self->script && self->files && self->files[1] && g_str_has_suffix(self->files[0], ".sh"))
    return FAIL(error, ERROR_INPUT, "to have a script decide, name it in an option: --oracle %s",
                self->files[0]);
  if (self->grammar && !self->script)
    return FAIL(error, ERROR_INPUT, "--grammar goes with --oracle, --command, or --good and --bad");
  if (self->no_guards && !self->script)
    return FAIL(error, ERROR_INPUT,
                "--no-guards goes with --oracle; to look past one finding, use --ignore");
  if ((self->guard_commands || self->also_interesting) && !self->script)
    return FAIL(error, ERROR_INPUT,
                "--guard and --also-interesting go with --oracle, --command, or --good and --bad");
  if (self->also_interesting < 0 || self->also_interesting > 255)
    return FAIL(error, ERROR_INPUT, "--also-interesting takes an exit status, from 1 to 255");
  return TRUE;
}

static gboolean check_usage(Options *self, GError **error) {
  Verdict verdict;
  if (!check_script_usage(self, error)) return FALSE;
  if (self->mode == MODE_REPORT && (!self->files || self->files[1]))
    return FAIL(error, ERROR_INPUT, "cureduce report takes the one folder that a reduction made");
  if (self->mode != MODE_REPORT && !check_recording_usage(self, error)) return FALSE;
  if (!self->files && self->mode != MODE_CAPTURE)
    return FAIL(error, ERROR_INPUT, "no file to %s; see cureduce --help",
                self->mode == MODE_CHECK ? "check" : "reduce");
  if (self->jobs < 1 || self->jobs > 4096)
    return FAIL(error, ERROR_INPUT, "-j must be from 1 to 4096");
  if (self->mode != MODE_CHECK && (self->json || self->expect))
    return FAIL(error, ERROR_INPUT, "--json and --expect are options of cureduce check");
  if (self->expect && !verdict_from_name(self->expect, &verdict))
    return FAIL(error, ERROR_INPUT, "--expect %s: there is no such verdict", self->expect);
  if ((self->mode == MODE_CHECK || self->no_report) && (self->anonymize || self->toolkits))
    return FAIL(error, ERROR_INPUT,
                "--anonymize and --toolkit are for the report; a side's toolkit goes inside it, "
                "as in --reference 'gpu --toolkit=DIR'");
  return TRUE;
}

/* `doctor` and `status` have no options, and only the latter has a folder. */
static gboolean parse_plain(Options *self, char **argv, GError **error) {
  g_autoptr(GOptionContext) context =
      g_option_context_new(self->mode == MODE_DOCTOR ? "doctor" : "status DIR");
  g_option_context_set_summary(context,
                               self->mode == MODE_DOCTOR
                                   ? "Tries all that cureduce takes from this machine."
                                   : "Says how far a reduction has come, also while it runs.");
  g_auto(GStrv) words = g_strdupv(argv);
  if (!g_option_context_parse_strv(context, &words, error)) return FALSE;
  self->files = g_strdupv(words + 1);
  if (self->mode == MODE_DOCTOR)
    return !words[1] || FAIL(error, ERROR_INPUT, "cureduce doctor takes no arguments");
  return g_strv_length(self->files) == 1 ||
         FAIL(error, ERROR_INPUT, "cureduce status takes the one folder that a reduction made");
}

static gboolean read_passes(char **lists, guint64 *passes, GError **error) {
  g_autofree char *joined = lists ? g_strjoinv(",", lists) : g_strdup("");
  g_auto(GStrv) names = g_strsplit(joined, ",", -1);
  for (char **name = names; *name; name++) {
    guint index = 0;
    while (passes_name(index) && !g_str_equal(passes_name(index), *name)) index++;
    if (!passes_name(index))
      return FAIL(error, ERROR_INPUT, "--remove-pass %s: there is no such pass; see --list-passes",
                  *name);
    *passes |= G_GUINT64_CONSTANT(1) << index;
  }
  return TRUE;
}

/* Those that a scheduler or taskset has left us, which GLib does not look at before 2.80. */
static int count_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : (int)g_get_num_processors();
}

Options *command_line_parse(char **argv, GError **error) {
  g_autoptr(Options) self = g_new0(Options, 1);
  for (Mode mode = MODE_CHECK; mode < G_N_ELEMENTS(SUBCOMMANDS); mode++)
    if (!g_strcmp0(argv[1], SUBCOMMANDS[mode])) self->mode = mode;
  if (self->mode >= MODE_STATUS)
    return parse_plain(self, argv + 1, error) ? g_steal_pointer(&self) : NULL;
  for (char **word = argv; *word && !self->arguments; word++)
    if (g_str_equal(*word, "--")) self->arguments = g_strdupv(word + 1);
  self->words = g_strdupv(argv);
  self->jobs = G_MININT;
  g_autofree char *max_time = NULL, *patience = NULL;
  g_auto(GStrv) removed = NULL;
  const GOptionEntry entries[] = {
      {"launch", 0, 0, OPTION_TEXT, &self->launch, "The kernel to run, with its arguments", "SPEC"},
      {"compile-commands", 0, 0, OPTION_TEXT, &self->compile_commands,
       "Take -I, -D and -std from a compile_commands.json", "PATH"},
      {"output", 'o', 0, OPTION_TEXT, &self->output, "The folder for the result (NAME.reduced)",
       "DIR"},
      {"max-time", 0, 0, OPTION_TEXT, &max_time, "Stop after this long, as in 90, 10m or 8h",
       "TIME"},
      {"slurm", 0, 0, OPTION_TEXT, &self->slurm, "Test on workers that srun starts",
       "'SRUN OPTIONS'"},
      {"patience", 0, 0, OPTION_TEXT, &patience, "How long to wait for a machine that fails (1m)",
       "TIME"},
      {"list-passes", 0, 0, G_OPTION_ARG_NONE, &self->list_passes, "Print the passes' names", NULL},
      {"remove-pass", 0, 0, OPTION_TEXTS, &removed, "Do without these passes", "NAME,..."},
      {"print-diff", 0, 0, G_OPTION_ARG_NONE, &self->print_diff, "Show each step that is kept",
       NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &self->json, "check: print the verdict as JSON", NULL},
      {"expect", 0, 0, OPTION_TEXT, &self->expect, "check: exit with 0 for this verdict alone",
       "VERDICT"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &self->version, "Print the version", NULL},
      {"no-report", 0, 0, G_OPTION_ARG_NONE, &self->no_report, "Write no bug report", NULL},
      {0},
  };
  const GOptionEntry report_entries[] = {
      {"jobs", 'j', 0, G_OPTION_ARG_INT, &self->jobs, "Tests to run at once (one per core)", "N"},
      {"anonymize", 0, 0, G_OPTION_ARG_NONE, &self->anonymize,
       "Rename all that is yours in the report", NULL},
      {"toolkit", 0, 0, OPTION_TEXTS, &self->toolkits,
       "One more CUDA toolkit for the report to try", "DIR"},
      {G_OPTION_REMAINING, 0, 0, OPTION_TEXTS, &self->files, NULL, "FILE..."},
      {0},
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, SUMMARY);
  g_option_context_set_description(context, DESCRIPTION);
  gboolean judging = self->mode <= MODE_CHECK;
  if (judging) add_script_entries(context, self);
  if (judging) g_option_context_add_main_entries(context, entries, NULL);
  if (self->mode == MODE_CAPTURE)
    add_capture_entries(context, self);
  else
    g_option_context_add_main_entries(context, report_entries, NULL);
  if (judging) options_add_noted_entries(context, self);
  if (self->mode != MODE_REPORT) add_recording_entries(context, self);
  g_auto(GStrv) words = options_split_joined(argv + (self->mode != MODE_REDUCE));
  gboolean ok = g_option_context_parse_strv(context, &words, error);
  if (!(self->jobs_given = self->jobs != G_MININT)) self->jobs = count_cores();
  ok = ok && options_read_seconds("--max-time", max_time, &self->max_time, error) &&
       options_read_seconds("--patience", patience ? patience : "1m", &self->patience, error) &&
       read_passes(removed, &self->skipped_passes, error) &&
       (self->version || self->list_passes || check_usage(self, error));
  return ok ? g_steal_pointer(&self) : NULL;
}
