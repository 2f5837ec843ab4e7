#include "reducer/store.h"

#include "grammar/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <sqlite3.h>

#define DATABASE ".cureduce.db"
enum { FORMAT_VERSION = 1 };

/* `texts` are those of the best case, by index. The exclusive lock lasts until the run ends. */
static const char SCHEMA[] =
    "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
    "CREATE TABLE IF NOT EXISTS run (identity TEXT PRIMARY KEY, stats TEXT);"
    "CREATE TABLE IF NOT EXISTS texts (position INTEGER PRIMARY KEY, text BLOB);"
    "PRAGMA user_version = 1; COMMIT;";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
  Case *best;
  Stats stats;
} Snapshot;

struct Store {
  char *folder, *identity, *options;
  sqlite3 *database;
  GThreadPool *writer;
  GHashTable *written; /* the names of the data files in the folder */
  GError *error;       /* set once, by the writer */
  int pending;         /* snapshots not yet written; only the last of them is */
};

static gboolean fail_database(sqlite3 *database, const char *folder, GError **error) {
  if (sqlite3_errcode(database) == SQLITE_BUSY)
    return FAIL(error, ERROR_INPUT, "another cureduce is working in %s", folder);
  return FAIL(error, ERROR_MACHINERY, "%s/" DATABASE ": %s", folder, sqlite3_errmsg(database));
}

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql) {
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
  return statement;
}

gboolean store_may_open(const char *folder, const char *identity, GError **error) {
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (entries ? !g_dir_read_name(entries) : !g_file_test(folder, G_FILE_TEST_EXISTS)) return TRUE;
    return FAIL(error, ERROR_INPUT,
                "%s exists and is not a result of cureduce; choose another with -o", folder);
  }
  g_autoptr(sqlite3) database = NULL;
  sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL);
  g_autoptr(sqlite3_stmt) version = prepare(database, "PRAGMA user_version");
  if (sqlite3_step(version) != SQLITE_ROW) return fail_database(database, folder, error);
  if (sqlite3_column_int(version, 0) > FORMAT_VERSION)
    return FAIL(error, ERROR_INPUT, "%s was written by a newer cureduce", folder);
  g_autoptr(sqlite3_stmt) run = prepare(database, "SELECT identity FROM run");
  if (sqlite3_step(run) != SQLITE_ROW ||
      !g_strcmp0((const char *)sqlite3_column_text(run, 0), identity))
    return TRUE;
  return FAIL(error, ERROR_INPUT,
              "%s holds the result for another input, script or options; remove it, or choose "
              "another folder with -o",
              folder);
}

static char *format_stats(const Stats *stats) {
  g_autoptr(json_t) json =
      json_pack("{s:s, s:s?, s:I, s:I, s:I, s:I, s:I, s:f, s:b}", "verdict",
                verdict_name(stats->verdict), "stage", stage_name(stats->stage), "tokens_before",
                (json_int_t)stats->tokens_before, "tokens_after", (json_int_t)stats->tokens_after,
                "oracle_calls", (json_int_t)stats->tally.calls, "invalid_calls",
                (json_int_t)stats->tally.invalid, "vetoed_edits", (json_int_t)stats->tally.vetoed,
                "seconds", stats->seconds, "finished", stats->finished);
  g_autofree char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  return g_strconcat(text, "\n", NULL);
}

static gboolean write_database(const Store *self, const Case *best, const char *stats,
                               GError **error) {
  gboolean ok = sqlite3_exec(self->database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK;
  g_autoptr(sqlite3_stmt) run = prepare(self->database, "REPLACE INTO run VALUES (?, ?)");
  sqlite3_bind_text(run, 1, self->identity, -1, SQLITE_STATIC);
  sqlite3_bind_text(run, 2, stats, -1, SQLITE_STATIC);
  ok = ok && sqlite3_step(run) == SQLITE_DONE;
  for (guint i = 0; ok && i < case_text_count(best); i++) {
    g_autoptr(sqlite3_stmt) text = prepare(self->database, "REPLACE INTO texts VALUES (?, ?)");
    sqlite3_bind_int(text, 1, i);
    sqlite3_bind_blob(text, 2, case_text(best, i)->text, case_text(best, i)->length, SQLITE_STATIC);
    ok = sqlite3_step(text) == SQLITE_DONE;
  }
  return (ok && sqlite3_exec(self->database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) ||
         fail_database(self->database, self->folder, error);
}

/* Data files never change, so each is written once; it goes when the launch no longer names it. */
static gboolean write_files(const Store *self, const Case *best, const char *stats,
                            GError **error) {
  g_autoptr(GPtrArray) files = case_files(best, self->options), changed = g_ptr_array_new();
  g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_add(files, source_new("stats.json", stats, -1));
  for (guint i = files->len; i-- > 0;) {
    Source *file = files->pdata[i];
    g_hash_table_add(named, file->name);
    if (!g_hash_table_contains(best->data, file->name) ||
        g_hash_table_add(self->written, g_strdup(file->name)))
      g_ptr_array_add(changed, file);
  }
  if (!source_array_replace(changed, self->folder, error)) return FALSE;
  GHashTableIter data;
  g_hash_table_iter_init(&data, best->data);
  for (gpointer name; g_hash_table_iter_next(&data, &name, NULL);) {
    g_autofree char *path = g_build_filename(self->folder, name, NULL);
    if (!g_hash_table_contains(named, name)) g_remove(path);
  }
  return TRUE;
}

static void write_snapshot(gpointer data, gpointer store) {
  Store *self = store;
  g_autofree Snapshot *snapshot = data;
  g_autoptr(Case) best = snapshot->best;
  if (!g_atomic_int_dec_and_test(&self->pending) || self->error) return;
  g_autofree char *stats = format_stats(&snapshot->stats);
  GError *error = NULL;
  if (!write_database(self, best, stats, &error) || !write_files(self, best, stats, &error))
    g_atomic_pointer_set(&self->error, error);
}

Store *store_open(const char *folder, const char *identity, const char *options, GError **error) {
  if (!store_may_open(folder, identity, error)) return NULL;
  if (g_mkdir_with_parents(folder, 0777) != 0)
    return FAIL_NULL(error, ERROR_INPUT, "cannot make %s: %s", folder, g_strerror(errno));
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  g_autoptr(sqlite3) database = NULL;
  if (sqlite3_open(path, &database) != SQLITE_OK ||
      sqlite3_exec(database, SCHEMA, NULL, NULL, NULL) != SQLITE_OK)
    return fail_database(database, folder, error), NULL;
  Store *self = g_new(Store, 1);
  *self = (Store){g_strdup(folder),
                  g_strdup(identity),
                  g_strdup(options),
                  g_steal_pointer(&database),
                  g_thread_pool_new(write_snapshot, self, 1, TRUE, NULL),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  NULL,
                  0};
  return self;
}

Case *store_load(Store *self, const Case *input, Stats *stats) {
  g_autoptr(sqlite3_stmt) run = prepare(self->database, "SELECT stats FROM run");
  g_autoptr(sqlite3_stmt) rows =
      prepare(self->database, "SELECT text FROM texts ORDER BY position");
  g_autoptr(GPtrArray) texts = source_array_new();
  while (texts->len < case_text_count(input) && sqlite3_step(rows) == SQLITE_ROW) {
    const char *text = sqlite3_column_blob(rows, 0);
    g_ptr_array_add(
        texts, source_new(case_text(input, texts->len)->name, text, sqlite3_column_bytes(rows, 0)));
  }
  if (texts->len < case_text_count(input) || sqlite3_step(run) != SQLITE_ROW) return NULL;
  g_autoptr(json_t) json = json_loads((const char *)sqlite3_column_text(run, 0), 0, NULL);
  stats->tally = (Tally){json_integer_value(json_object_get(json, "oracle_calls")),
                         json_integer_value(json_object_get(json, "invalid_calls")),
                         json_integer_value(json_object_get(json, "vetoed_edits"))};
  stats->seconds = json_number_value(json_object_get(json, "seconds"));
  return case_with_texts(input, texts);
}

gboolean store_save(Store *self, Case *best, const Stats *stats) {
  g_atomic_int_inc(&self->pending);
  g_thread_pool_push(self->writer, g_memdup2(&(Snapshot){case_ref(best), *stats}, sizeof(Snapshot)),
                     NULL);
  return !g_atomic_pointer_get(&self->error);
}

gboolean store_close(Store *self, GError **error) {
  g_thread_pool_free(self->writer, FALSE, TRUE);
  gboolean ok = !self->error;
  if (!ok) g_propagate_error(error, self->error);
  sqlite3_close(self->database);
  g_hash_table_unref(self->written);
  g_free(self->folder);
  g_free(self->identity);
  g_free(self->options);
  g_free(self);
  return ok;
}
