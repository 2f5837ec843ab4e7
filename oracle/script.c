#include "oracle/script.h"

#include "grammar/error.h"
#include "oracle/guards.h"
#include "oracle/process.h"

/* A candidate may take this many times as long as the input did, plus these seconds. */
enum { TIMEOUT_FACTOR = 10, TIMEOUT_SLACK = 2 };

typedef struct {
  Oracle oracle;
  const Script *script;
  const OracleSettings *settings;
  char *program;
  char *text;
  gboolean needs_shell; /* it has no #! line */
  double timeout;
  Scratch *scratch;
  Guards *guards;
} Scripted;

static Exit *run_script(const Scripted *self, const Case *subject, GCancellable *cancellable,
                        GError **error) {
  g_autoptr(Folder) folder = scratch_folder(self->scratch, error);
  g_autoptr(Folder) temporary = folder ? scratch_folder(self->scratch, error) : NULL;
  g_autoptr(GPtrArray) files = case_files(subject, NULL);
  if (!temporary || !source_array_write(files, folder, error)) return NULL;
  g_autofree char *main = g_build_filename(folder, case_text(subject, 0)->name, NULL);
  g_autofree char *tmpdir = g_strconcat("TMPDIR=", temporary, NULL);
  g_autofree char *pwd = g_strconcat("PWD=", folder, NULL);
  Command command = {(const char *[]){"/bin/sh", self->program, main, NULL} + !self->needs_shell,
                     folder, (const char *[]){tmpdir, pwd, NULL}, self->timeout};
  return process_run(&command, cancellable, error);
}

static gboolean accepts(const Exit *exit) { return exit->status == 0 && !exit->timed_out; }

/* The first word of the script that names a file here which the script's own folder lacks. */
static char *find_relative_path(const char *text, const Case *input) {
  g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n\"'=;|&<>()", -1);
  for (char **word = words; *word; word++) {
    const char *path = g_str_has_prefix(*word, "-I") ? *word + 2 : *word;
    const char *name = g_str_has_prefix(path, "./") ? path + 2 : path;
    gboolean copied = g_hash_table_contains(input->data, name) || !*name || g_str_equal(name, ".");
    for (guint i = 0; i < input->sources->len; i++)
      copied |= g_str_equal(name, case_text(input, i)->name);
    if (!copied && strpbrk(path, "./") && !g_path_is_absolute(path) &&
        g_file_test(path, G_FILE_TEST_EXISTS))
      return g_strdup(path);
  }
  return NULL;
}

static void explain_rejection(const Scripted *self, const Case *input, const Exit *exit,
                              Judgement *judgement) {
  g_autofree char *relative = find_relative_path(self->text, input);
  if (exit->timed_out)
    judgement_remark(judgement, "%s did not end within %g s; raise --timeout.", self->script->path,
                     self->timeout);
  else
    judgement_remark(
        judgement, "%s %s %d on the input; it must exit with 0 while the failure shows.",
        self->script->path, exit->status < 0 ? "died of signal" : "exits with", ABS(exit->status));
  if (relative)
    judgement_remark(
        judgement,
        "Likely cause: it uses the relative path %s, but it runs in a fresh folder that "
        "holds only the files to reduce. Make that path absolute.",
        relative);
  else if (exit->status == 127 || strstr(exit->output, "not found"))
    judgement_remark(judgement, "Likely cause: a command that it runs is not on PATH.");
  else if (!exit->timed_out)
    judgement_remark(judgement,
                     "It runs in a fresh folder, where the candidate is %s, and also $1.",
                     case_text(input, 0)->name);
}

static gboolean rejects_empty_files(const Scripted *self, const Case *input,
                                    GCancellable *cancellable, GError **error) {
  g_autoptr(GPtrArray) texts = source_array_new();
  for (guint i = 0; i < input->sources->len; i++)
    g_ptr_array_add(texts, source_new(case_text(input, i)->name, "", 0));
  g_autoptr(Case) empty = case_with_texts(input, texts);
  g_autoptr(Exit) exit = run_script(self, empty, cancellable, error);
  if (!exit || !accepts(exit)) return exit != NULL;
  return FAIL(
      error, ERROR_INPUT,
      "%s accepts an empty file, so it tests nothing. It must read %s in the folder that it "
      "runs in (or $1), not the original by an absolute path",
      self->script->path, case_text(input, 0)->name);
}

static Judgement *examine(Oracle *oracle, const Case *input, GCancellable *cancellable,
                          GError **error) {
  Scripted *self = (Scripted *)oracle;
  gint64 start = g_get_monotonic_time();
  self->timeout = self->settings->timeout;
  g_autoptr(Exit) exit = run_script(self, input, cancellable, error);
  if (!exit) return NULL;
  g_autoptr(Judgement) judgement =
      judgement_new(accepts(exit) ? VERDICT_INTERESTING : VERDICT_AGREE);
  judgement->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
  judgement->message = g_strchomp(g_strdup(exit->output));
  if (!accepts(exit)) {
    explain_rejection(self, input, exit, judgement);
    return g_steal_pointer(&judgement);
  }
  if (!self->timeout) self->timeout = TIMEOUT_FACTOR * judgement->seconds + TIMEOUT_SLACK;
  if (!rejects_empty_files(self, input, cancellable, error)) return NULL;
  if (!guards_learn(self->guards, input, judgement, cancellable, error)) return NULL;
  return g_steal_pointer(&judgement);
}

static gboolean admits(Oracle *oracle, const Case *candidate, G_GNUC_UNUSED const Judgement *goal) {
  return guards_admit(((Scripted *)oracle)->guards, candidate);
}

static gboolean test(Oracle *oracle, const Case *candidate, const Judgement *goal, Answer *answer,
                     Judgement **judgement, GCancellable *cancellable, GError **error) {
  const Scripted *self = (Scripted *)oracle;
  *answer = ANSWER_VETOED;
  if (!admits(oracle, candidate, goal)) return TRUE;
  *answer = ANSWER_GUARDED;
  /* The guards come first: the script may put an endless kernel on the device. */
  gboolean clean = FALSE;
  if (!guards_run(self->guards, candidate, &clean, cancellable, error)) return FALSE;
  if (!clean) return TRUE;
  g_autoptr(Exit) exit = run_script(self, candidate, cancellable, error);
  if (!exit) return FALSE;
  *answer = accepts(exit) ? ANSWER_FAILS : ANSWER_OTHER;
  if (*answer == ANSWER_FAILS) {
    *judgement = judgement_new(VERDICT_INTERESTING);
    (*judgement)->steps = goal->steps;
    (*judgement)->message = g_strchomp(g_strdup(exit->output));
  }
  return TRUE;
}

static GBytes *trace(Oracle *oracle, const Case *best, const Judgement *judgement,
                     const GArray *probes, GCancellable *cancellable) {
  return guards_trace(((Scripted *)oracle)->guards, oracle, best, judgement, probes, cancellable);
}

static void scripted_free(Oracle *oracle) {
  Scripted *self = (Scripted *)oracle;
  g_clear_pointer(&self->guards, guards_free);
  g_clear_pointer(&self->scratch, scratch_free);
  g_free(self->program);
  g_free(self->text);
  g_free(self);
}

static gboolean find_script(Scripted *self, GError **error) {
  const char *path = self->script->path;
  gboolean here = g_file_test(path, G_FILE_TEST_IS_REGULAR);
  self->program = here ? g_canonicalize_filename(path, NULL) : g_find_program_in_path(path);
  if (!self->program) return FAIL(error, ERROR_INPUT, "%s: there is no such script", path);
  if (!g_file_test(self->program, G_FILE_TEST_IS_EXECUTABLE))
    return FAIL(error, ERROR_INPUT, "%s is not executable; run chmod +x on it", path);
  if (!g_file_get_contents(self->program, &self->text, NULL, error)) return FALSE;
  gboolean binary = g_str_has_prefix(self->text, "\177ELF");
  self->needs_shell = !binary && !g_str_has_prefix(self->text, "#!");
  if (!binary && self->text[strcspn(self->text, "\r\n")] == '\r')
    return FAIL(error, ERROR_INPUT,
                "%s has Windows line ends, which the shell cannot read; run dos2unix on it", path);
  return TRUE;
}

Oracle *script_oracle_new(const Script *script, const OracleSettings *settings, const Case *input,
                          GError **error) {
  Scripted *self = g_new(Scripted, 1);
  *self = (Scripted){{examine, test, admits, trace, NULL, test, .free = scripted_free},
                     script,
                     .settings = settings};
  g_autoptr(Oracle) oracle = &self->oracle;
  if (!find_script(self, error) || !(self->scratch = scratch_new(error)) ||
      !(self->guards =
            guards_new(settings, self->scratch, input, script->guards, script->launch, error)))
    return NULL;
  oracle->parser = guards_parser(self->guards);
  oracle->traces_host = guards_trace_host(self->guards);
  return g_steal_pointer(&oracle);
}
