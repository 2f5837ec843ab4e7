#include "reducer/store/result_files.h"

#include "base/error.h"
#include "base/json.h"
#include "base/scratch.h"
#include "base/supervised.h"
#include "base/supervisor/files.h"

#include <glib/gstdio.h>

#define STAGING ".cureduce.new"

struct ResultFiles {
  char *folder, *notes;
  Companions *companions;
  GHashTable *written; /* the Source of each file in the folder; NULL for a data file */
};

static void release_source(gpointer source) {
  if (source) source_unref(source);
}

ResultFiles *result_files_new(const char *folder, const char *notes, Companions *companions) {
  ResultFiles self = {g_strdup(folder), g_strdup(notes), companions_ref(companions),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_source)};
  return g_memdup2(&self, sizeof self);
}

void result_files_free(ResultFiles *self) {
  g_hash_table_unref(self->written);
  g_free(self->folder);
  g_free(self->notes);
  g_clear_pointer(&self->companions, g_variant_unref);
  g_free(self);
}

/* Whether a path in the result folder is, or lies in, one that cureduce writes. */
static gboolean is_reserved(const char *name) {
  return g_regex_match_simple(
      "^(\\.cureduce\\..*|stats\\.json|fix\\.patch|report(\\.html|\\.tar\\.gz)?|"
      "predicted|also-interesting|(abandoned|edited)(-\\d+)?)(/|$)",
      name, G_REGEX_RAW, 0);
}

static void add_top_name(GHashTable *names, const char *path) {
  g_hash_table_add(names, g_strndup(path, strcspn(path, "/")));
}

/* Makes SUBFOLDER/NAME a link to NAME, for each of the names. */
static void link_subfolder(const ResultFiles *self, const char *subfolder, GHashTable *names) {
  g_auto(GStrv) parts = g_strsplit(subfolder, "/", -1);
  if (is_reserved(subfolder) || g_hash_table_contains(names, parts[0])) return;
  g_autoptr(GString) up = g_string_new(NULL);
  for (char **part = parts; *part; part++) g_string_append(up, "../");
  g_autofree char *folder = g_build_filename(self->folder, subfolder, NULL);
  g_mkdir_with_parents(folder, 0777);
  g_autoptr(GList) all = g_hash_table_get_keys(names);
  for (const GList *name = all; name; name = name->next) {
    g_autofree char *target = g_strconcat(up->str, name->data, NULL);
    g_autoptr(GFile) link = g_file_new_build_filename(folder, name->data, NULL);
    g_file_make_symbolic_link(link, target, NULL, NULL);
  }
}

void result_files_add_companions(const ResultFiles *self, const RunConfig *config,
                                 const char *subfolder) {
  g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < config->input->sources->len; i++)
    add_top_name(names, case_text(config->input, i)->name);
  for (Companion each = {0}; companions_next(self->companions, &each);) {
    if (is_reserved(each.name)) continue;
    companion_write(&each, self->folder, config->folder, NULL);
    add_top_name(names, each.name);
  }
  if (subfolder) link_subfolder(self, subfolder, names);
}

static char *format_stats(const Stats *stats) {
  g_autoptr(json_t) json = json_pack(
      "{s:s, s:s?, s:I, s:I, s:I, s:I, s:I, s:f, s:b}", "verdict", verdict_name(stats->verdict),
      "stage", stage_name(stats->stage), "tokens_before", (json_int_t)stats->tokens_before,
      "tokens_after", (json_int_t)stats->tokens_after, "oracle_calls",
      (json_int_t)stats->counts.calls, "invalid_calls", (json_int_t)stats->counts.invalid,
      "vetoed_edits", (json_int_t)stats->counts.precheck_rejected, "seconds", stats->seconds,
      "finished", stats->finished);
  const FailureRate *failure_rate = &stats->failure_rate;
  json_object_set_new(
      json, "failure_rate",
      json_real(failure_rate->runs ? (double)failure_rate->failures / failure_rate->runs : 1));
  g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  return g_strconcat(text, "\n", NULL);
}

/* Replaces files all at once. A mix of new and old ones might not be interesting, so a supervisor,
 * which outlives a kill of cureduce, moves them into place. */
static gboolean replace_files(const ResultFiles *self, const GPtrArray *files, GError **error) {
  g_autoptr(Folder) staging = g_build_filename(self->folder, STAGING, NULL);
  files_remove(staging);
  if (!source_array_replace(files, staging, error)) return FALSE;
  Supervisor mover;
  SupervisorReport report;
  const char *words[] = {"move", staging, self->folder, NULL};
  if (files->len == 1 || !supervisor_start(&mover, words, NULL, NULL, NULL) ||
      !supervisor_end(&mover, &report))
    report.failure = files_move(staging, self->folder);
  return !report.failure || FAIL(error, ERROR_MACHINERY, "cannot write into %s: %s", self->folder,
                                 g_strerror(report.failure));
}

/* Whether the folder has this text of the file already. Data files never change. */
static gboolean is_written(const ResultFiles *self, const Source *file) {
  const Source *old = NULL;
  return g_hash_table_lookup_extended(self->written, file->name, NULL, (gpointer *)&old) &&
         (!old || g_str_equal(old->text, file->text));
}

gboolean result_files_write(ResultFiles *self, const Checkpoint *checkpoint, GError **error) {
  const Case *best = checkpoint->best;
  g_autofree char *stats = format_stats(&checkpoint->stats);
  g_autoptr(GPtrArray) files = companions_case_files(self->companions, best, self->notes),
                       changed = g_ptr_array_new();
  g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_add(files, source_new(RESULT_FILES_STATS, stats, -1));
  for (guint i = 0; i < files->len; i++) {
    Source *file = files->pdata[i];
    g_hash_table_add(named, file->name);
    if (is_written(self, file)) continue;
    g_ptr_array_add(changed, file);
    g_hash_table_insert(self->written, g_strdup(file->name),
                        g_hash_table_contains(best->data, file->name) ? NULL : source_ref(file));
  }
  if (changed->len && !replace_files(self, changed, error)) return FALSE;
  g_autoptr(GList) names = g_hash_table_get_keys(best->data);
  for (guint i = 0; i < best->sources->len; i++)
    names = g_list_prepend(names, case_text(best, i)->name);
  for (const GList *name = names; name; name = name->next) {
    if (g_hash_table_contains(named, name->data)) continue;
    g_autofree char *path = g_build_filename(self->folder, name->data, NULL);
    g_remove(path);
    g_hash_table_remove(self->written, name->data);
  }
  return TRUE;
}

/* Writes files into the first of `stem`, `stem`-2 and so on that does not exist, and returns its
 * name. */
static char *write_subfolder(const char *result, const char *stem, const GPtrArray *files,
                             GError **error) {
  for (guint number = 1;; number++) {
    g_autofree char *name = number > 1 ? g_strdup_printf("%s-%u", stem, number) : g_strdup(stem);
    g_autofree char *folder = g_build_filename(result, name, NULL);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
      return source_array_replace(files, folder, error) ? g_steal_pointer(&name) : NULL;
  }
}

char *result_files_set_aside(const ResultFiles *self, const Case *test_case, GError **error) {
  g_autoptr(GPtrArray) files = companions_case_files(self->companions, test_case, self->notes);
  return write_subfolder(self->folder, RESULT_FILES_ABANDONED, files, error);
}

/* When a file was last modified, in microseconds; 0 if there is no such file. */
static gint64 written_at(const char *path) {
  GStatBuf status;
  if (g_stat(path, &status) != 0) return 0;
  return (gint64)status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

/* A file that differs from the record need not be the user's work: after a kill the files may be a
 * step behind. But none that we wrote is newer than stats.json, which comes last in each save. */
char *result_files_rescue_edits(const ResultFiles *self, const Case *stored, GError **error) {
  g_autofree char *stats = g_build_filename(self->folder, RESULT_FILES_STATS, NULL);
  g_autoptr(GPtrArray) files = case_files(stored, self->notes), edited = source_array_new();
  for (guint i = 0; i < files->len; i++) {
    const Source *ours = files->pdata[i];
    g_autofree char *path = g_build_filename(self->folder, ours->name, NULL), *text = NULL;
    gsize length;
    if (!g_hash_table_contains(stored->data, ours->name) && written_at(path) > written_at(stats) &&
        g_file_get_contents(path, &text, &length, NULL) && !g_str_equal(text, ours->text))
      g_ptr_array_add(edited, source_new(ours->name, text, length));
  }
  return edited->len ? write_subfolder(self->folder, RESULT_FILES_EDITED, edited, error) : NULL;
}

char *result_files_rescue_newer(const char *folder, char **names, const char *last) {
  g_autofree char *last_path = g_build_filename(folder, last, NULL);
  gint64 written = written_at(last_path);
  g_autoptr(GPtrArray) edited = source_array_new();
  for (char **name = names; written && *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL), *text = NULL;
    gsize length;
    if (written_at(path) > written && g_file_get_contents(path, &text, &length, NULL))
      g_ptr_array_add(edited, source_new(*name, text, length));
  }
  return edited->len ? write_subfolder(folder, RESULT_FILES_EDITED, edited, NULL) : NULL;
}

void result_files_remove(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *inner = path + strlen(path) - strlen(name);
  g_unlink(path);
  for (char *slash; (slash = strrchr(inner, '/'));) {
    *slash = '\0';
    g_rmdir(path);
  }
}
