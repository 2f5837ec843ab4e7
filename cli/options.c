#include "cli/options.h"

#include "grammar/error.h"
#include "oracle/toolkit.h"
#include "reducer/passes/pass.h"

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

/* Values are taken as bytes, whatever the locale. */
#define TEXT G_OPTION_ARG_FILENAME
#define TEXTS G_OPTION_ARG_FILENAME_ARRAY

static void add_noted_entries(GOptionContext *context, Options *self) {
  const GOptionEntry entries[] = {
      {"suspect", 0, 0, TEXT, &self->suspect, "The side that is wrong (gpu; ptx without a GPU)",
       "'SIDE FLAGS'"},
      {"reference", 0, 0, TEXT, &self->reference, "The side that is right (cpu)", "'SIDE FLAGS'"},
      {"include", 'I', 0, TEXTS, &self->includes, "Look for headers in a folder", "DIR"},
      {"define", 'D', 0, TEXTS, &self->defines, "Define a macro", "NAME[=VALUE]"},
      {"std", 0, 0, TEXT, &self->standard, "The C++ standard (c++17)", "STD"},
      {"arch", 0, 0, TEXT, &self->arch, "The GPU architecture (the device's, or sm_90)", "sm_NN"},
      {"tolerance", 0, 0, TEXT, &self->tolerance, "How far floats may differ", "REL[,ABS]"},
      {"ignore", 0, 0, TEXTS, &self->ignored, "Look past a finding that the input has", "KIND"},
      {"seed", 0, 0, TEXT, &self->seed, "The seed of the launch's random() (0)", "N"},
      {"timeout", 0, 0, TEXT, &self->timeout, "The limit for each step of a test", "TIME"},
      {0},
  };
  g_option_context_add_main_entries(context, entries, NULL);
}

enum { DEFAULT_RECORDING_MIB = 1024, DEFAULT_PER_KERNEL = 32 };

static void add_recording_entries(GOptionContext *context, Options *self) {
  self->max_recording = DEFAULT_RECORDING_MIB;
  self->per_kernel = DEFAULT_PER_KERNEL;
  const GOptionEntry entries[] = {
      {"record", 0, 0, TEXT, &self->record, "Keep the recording, which holds your data", "FILE"},
      {"recording", 0, 0, TEXT, &self->recording, "Use a recording; nothing is run", "FILE"},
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
      {"oracle", 0, 0, TEXT, &self->oracle, "A script that exits with 0 while the failure shows",
       "SCRIPT"},
      {"command", 'c', 0, TEXT, &self->command, "A shell command that does the same", "CMD"},
      {"good", 0, 0, TEXT, &self->good, "A shell command that prints the right output", "CMD"},
      {"bad", 0, 0, TEXT, &self->bad, "One that prints the wrong output, or crashes", "CMD"},
      {"guard", 0, 0, TEXTS, &self->conditions, "One that every candidate must pass", "CMD"},
      {"grammar", 0, 0, TEXT, &self->grammar, "Parse the files with a tree-sitter grammar",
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
      {"good", 0, 0, TEXT, &self->good, "A shell command that runs the program rightly", "CMD"},
      {"bad", 0, 0, TEXT, &self->bad, "One that runs it wrongly", "CMD"},
      {"tolerance", 0, 0, TEXT, &self->tolerance, "How far floats may differ", "REL[,ABS]"},
      {"jobs", 'j', 0, G_OPTION_ARG_INT, &self->jobs, "Launches to replay at once", "N"},
      {G_OPTION_REMAINING, 0, 0, TEXTS, &self->files, NULL, "-- COMMAND..."},
      {0},
  };
  g_option_context_add_main_entries(context, entries, NULL);
}

/* GLib wants `-I dir`; compilers have taught everyone `-Idir` and `-std=c++17`. */
static GStrv split_joined_options(char **words) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char **word = words; *word && !g_str_equal(*word, "--"); word++) {
    const char *text = *word;
    gboolean for_srun = word > words && g_str_equal(word[-1], "--slurm");
    if (!for_srun && text[0] == '-' && text[1] && strchr("IDjo", text[1]) && text[2]) {
      g_strv_builder_add_many(builder, (char[]){'-', text[1], '\0'}, text + 2, NULL);
    } else if (g_str_has_prefix(text, "-std=") || g_str_has_prefix(text, "-arch=")) {
      g_autofree char *longer = g_strconcat("-", text, NULL);
      g_strv_builder_add(builder, longer);
    } else {
      g_strv_builder_add(builder, text);
    }
  }
  return g_strv_builder_end(builder);
}

gboolean options_read_seconds(const char *option, const char *text, double *seconds,
                              GError **error) {
  char *unit = NULL;
  *seconds = text ? g_ascii_strtod(text, &unit) : 0;
  if (!text) return TRUE;
  *seconds *= *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
  return (*seconds > 0 && *seconds < 1e9 && (!*unit || (strchr("smh", *unit) && !unit[1]))) ||
         FAIL(error, ERROR_INPUT, "%s %s: write a time such as 30, 0.5s, 10m or 8h", option, text);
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
  if ((self->conditions || self->also_interesting) && !self->script)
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

gboolean options_find_toolkits(Options *self, GError **error) {
  for (char **root = self->toolkits; root && *root; root++) {
    g_autoptr(Toolkit) toolkit = toolkit_find(*root, error);
    if (!toolkit) return FALSE;
    g_free(*root);
    *root = g_strdup(toolkit->root);
  }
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

Options *options_parse(char **argv, GError **error) {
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
      {"launch", 0, 0, TEXT, &self->launch, "The kernel to run, with its arguments", "SPEC"},
      {"compile-commands", 0, 0, TEXT, &self->compile_commands,
       "Take -I, -D and -std from a compile_commands.json", "PATH"},
      {"output", 'o', 0, TEXT, &self->output, "The folder for the result (NAME.reduced)", "DIR"},
      {"max-time", 0, 0, TEXT, &max_time, "Stop after this long, as in 90, 10m or 8h", "TIME"},
      {"slurm", 0, 0, TEXT, &self->slurm, "Test on workers that srun starts", "'SRUN OPTIONS'"},
      {"patience", 0, 0, TEXT, &patience, "How long to wait for a machine that fails (1m)", "TIME"},
      {"list-passes", 0, 0, G_OPTION_ARG_NONE, &self->list_passes, "Print the passes' names", NULL},
      {"remove-pass", 0, 0, TEXTS, &removed, "Do without these passes", "NAME,..."},
      {"print-diff", 0, 0, G_OPTION_ARG_NONE, &self->print_diff, "Show each step that is kept",
       NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &self->json, "check: print the verdict as JSON", NULL},
      {"expect", 0, 0, TEXT, &self->expect, "check: exit with 0 for this verdict alone", "VERDICT"},
      {"version", 0, 0, G_OPTION_ARG_NONE, &self->version, "Print the version", NULL},
      {"no-report", 0, 0, G_OPTION_ARG_NONE, &self->no_report, "Write no bug report", NULL},
      {0},
  };
  const GOptionEntry report_entries[] = {
      {"jobs", 'j', 0, G_OPTION_ARG_INT, &self->jobs, "Tests to run at once (one per core)", "N"},
      {"anonymize", 0, 0, G_OPTION_ARG_NONE, &self->anonymize,
       "Rename all that is yours in the report", NULL},
      {"toolkit", 0, 0, TEXTS, &self->toolkits, "One more CUDA toolkit for the report to try",
       "DIR"},
      {G_OPTION_REMAINING, 0, 0, TEXTS, &self->files, NULL, "FILE..."},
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
  if (judging) add_noted_entries(context, self);
  if (self->mode != MODE_REPORT) add_recording_entries(context, self);
  g_auto(GStrv) words = split_joined_options(argv + (self->mode != MODE_REDUCE));
  gboolean ok = g_option_context_parse_strv(context, &words, error);
  if (!(self->jobs_given = self->jobs != G_MININT)) self->jobs = count_cores();
  ok = ok && options_read_seconds("--max-time", max_time, &self->max_time, error) &&
       options_read_seconds("--patience", patience ? patience : "1m", &self->patience, error) &&
       read_passes(removed, &self->skipped_passes, error) &&
       (self->version || self->list_passes || check_usage(self, error));
  return ok ? g_steal_pointer(&self) : NULL;
}

char *options_result_folder(const Options *self) {
  if (self->output) return g_strdup(self->output);
  g_autofree char *name = g_path_get_basename(self->files[0]);
  char *dot = strrchr(name, '.');
  if (dot && dot != name) *dot = '\0';
  return g_strconcat(name, ".reduced", NULL);
}

void options_free(Options *self) {
  char *texts[] = {self->oracle,  self->grammar,          self->command,   self->launch,
                   self->output,  self->expect,           self->suspect,   self->reference,
                   self->arch,    self->standard,         self->tolerance, self->seed,
                   self->timeout, self->record,           self->recording, self->good,
                   self->bad,     self->compile_commands, self->slurm};
  for (guint i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
  GStrv lists[] = {self->files,    self->includes,  self->defines,    self->ignored,
                   self->toolkits, self->arguments, self->conditions, self->words};
  for (guint i = 0; i < G_N_ELEMENTS(lists); i++) g_strfreev(lists[i]);
  g_free(self);
}

static void fall_back(char **ours, char **noted) {
  if (!*ours) *ours = g_steal_pointer(noted);
}

/* The noted ones come first, so that of two definitions ours is the later. */
static void prepend(GStrv *ours, GStrv noted) {
  g_autoptr(GStrvBuilder) all = g_strv_builder_new();
  if (noted) g_strv_builder_addv(all, (const char **)noted);
  if (*ours) g_strv_builder_addv(all, (const char **)*ours);
  g_strfreev(*ours);
  *ours = g_strv_builder_end(all);
}

gboolean options_add_notes(Options *self, const char *notes, const char *folder, GError **error) {
  g_autoptr(Options) noted = g_new0(Options, 1);
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, FALSE);
  add_noted_entries(context, noted);
  g_autofree char *line = g_strconcat("cureduce ", notes, NULL);
  g_auto(GStrv) given = NULL;
  if (!g_shell_parse_argv(line, NULL, &given, error)) return FALSE;
  g_auto(GStrv) words = split_joined_options(given);
  if (!g_option_context_parse_strv(context, &words, error)) return FALSE;
  if (words[1])
    return FAIL(error, ERROR_INPUT, "%s is no option; put a side with flags in quotes", words[1]);

  for (char **include = noted->includes; include && *include; include++) {
    g_autofree char *relative = *include;
    *include = g_canonicalize_filename(relative, folder);
  }
  fall_back(&self->suspect, &noted->suspect);
  fall_back(&self->reference, &noted->reference);
  fall_back(&self->arch, &noted->arch);
  fall_back(&self->standard, &noted->standard);
  fall_back(&self->tolerance, &noted->tolerance);
  fall_back(&self->seed, &noted->seed);
  fall_back(&self->timeout, &noted->timeout);
  prepend(&self->includes, noted->includes);
  prepend(&self->defines, noted->defines);
  prepend(&self->ignored, noted->ignored);
  return TRUE;
}
