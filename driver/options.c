#include "driver/options.h"

#include "base/error.h"
#include "oracle/sides/toolkit.h"

void options_add_noted_entries(GOptionContext *context, Options *self) {
  const GOptionEntry entries[] = {
      {"suspect", 0, 0, OPTION_TEXT, &self->suspect,
       "The side that is wrong (gpu; ptx without a GPU)", "'SIDE FLAGS'"},
      {"reference", 0, 0, OPTION_TEXT, &self->reference, "The side that is right (cpu)",
       "'SIDE FLAGS'"},
      {"include", 'I', 0, OPTION_TEXTS, &self->includes, "Look for headers in a folder", "DIR"},
      {"define", 'D', 0, OPTION_TEXTS, &self->defines, "Define a macro", "NAME[=VALUE]"},
      {"std", 0, 0, OPTION_TEXT, &self->standard, "The C++ standard (c++17)", "STD"},
      {"arch", 0, 0, OPTION_TEXT, &self->arch, "The GPU architecture (the device's, or sm_90)",
       "sm_NN"},
      {"tolerance", 0, 0, OPTION_TEXT, &self->tolerance, "How far floats may differ", "REL[,ABS]"},
      {"ignore", 0, 0, OPTION_TEXTS, &self->ignored, "Look past a finding that the input has",
       "KIND"},
      {"seed", 0, 0, OPTION_TEXT, &self->seed, "The seed of the launch's random() (0)", "N"},
      {"timeout", 0, 0, OPTION_TEXT, &self->timeout, "The limit for each step of a test", "TIME"},
      {0},
  };
  g_option_context_add_main_entries(context, entries, NULL);
}

GStrv options_split_joined(char **words) {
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

gboolean options_find_toolkits(Options *self, GError **error) {
  for (char **root = self->toolkits; root && *root; root++) {
    g_autoptr(Toolkit) toolkit = toolkit_find(*root, error);
    if (!toolkit) return FALSE;
    g_free(*root);
    *root = g_strdup(toolkit->root);
  }
  return TRUE;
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
  GStrv lists[] = {self->files,    self->includes,  self->defines,        self->ignored,
                   self->toolkits, self->arguments, self->guard_commands, self->words};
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
  options_add_noted_entries(context, noted);
  g_autofree char *line = g_strconcat("cureduce ", notes, NULL);
  g_auto(GStrv) given = NULL;
  if (!g_shell_parse_argv(line, NULL, &given, error)) return FALSE;
  g_auto(GStrv) words = options_split_joined(given);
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
