#include "reducer/store.h"

#include "grammar/error.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <sqlite3.h>

#define DATABASE ".cureduce.db"
enum { FORMAT_VERSION = 1 };

/* The parts are "identity", "outset" and "standing". The exclusive lock lasts until the run ends.
 */
static const char SCHEMA[] = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                             "CREATE TABLE IF NOT EXISTS parts (name TEXT PRIMARY KEY, value BLOB);"
                             "PRAGMA user_version = 1; COMMIT;";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

struct Store {
  char *folder, *notes;
  GBytes *identity, *outset; /* until they are written */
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

/* NULL if there is none. */
static GBytes *read_part(sqlite3 *database, const char *name) {
  g_autoptr(sqlite3_stmt) row = prepare(database, "SELECT value FROM parts WHERE name = ?");
  if (row) sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC);
  if (sqlite3_step(row) != SQLITE_ROW) return NULL;
  const void *value = sqlite3_column_blob(row, 0);
  return g_bytes_new(value, sqlite3_column_bytes(row, 0));
}

static gboolean write_part(sqlite3 *database, const char *name, GBytes *value) {
  g_autoptr(sqlite3_stmt) row = prepare(database, "REPLACE INTO parts VALUES (?, ?)");
  return row && sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC) == SQLITE_OK &&
         sqlite3_bind_blob64(row, 2, g_bytes_get_data(value, NULL), g_bytes_get_size(value),
                             SQLITE_STATIC) == SQLITE_OK &&
         sqlite3_step(row) == SQLITE_DONE;
}

static sqlite3 *open_existing(const char *folder, const char *path, GError **error) {
  g_autoptr(sqlite3) database = NULL;
  sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL);
  g_autoptr(sqlite3_stmt) version = prepare(database, "PRAGMA user_version");
  if (sqlite3_step(version) != SQLITE_ROW) return fail_database(database, folder, error), NULL;
  if (sqlite3_column_int(version, 0) > FORMAT_VERSION)
    return FAIL_NULL(error, ERROR_INPUT, "%s was written by a newer cureduce", folder);
  return g_steal_pointer(&database);
}

gboolean store_may_open(const char *folder, const char *identity, GError **error) {
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (entries ? !g_dir_read_name(entries) : !g_file_test(folder, G_FILE_TEST_EXISTS)) return TRUE;
    return FAIL(error, ERROR_INPUT,
                "%s exists and is not a result of cureduce; choose another with -o", folder);
  }
  g_autoptr(sqlite3) database = open_existing(folder, path, error);
  if (!database) return FALSE;
  g_autoptr(GBytes) ours = g_bytes_new(identity, strlen(identity));
  g_autoptr(GBytes) theirs = read_part(database, "identity");
  if (!theirs || g_bytes_equal(ours, theirs)) return TRUE;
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

static gboolean write_database(Store *self, const Standing *standing, GError **error) {
  g_autoptr(GBytes) identity = g_steal_pointer(&self->identity);
  g_autoptr(GBytes) outset = g_steal_pointer(&self->outset), encoded = standing_encode(standing);
  sqlite3 *database = self->database;
  return (sqlite3_exec(database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK &&
          (!identity || write_part(database, "identity", identity)) &&
          (!outset || write_part(database, "outset", outset)) &&
          write_part(database, "standing", encoded) &&
          sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) ||
         fail_database(database, self->folder, error);
}

/* Data files never change, so each is written once. A file goes when the case no longer has it. */
static gboolean write_files(const Store *self, const Case *best, const char *stats,
                            GError **error) {
  g_autoptr(GPtrArray) files = case_files(best, self->notes), changed = g_ptr_array_new();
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
  g_autoptr(GList) names = g_hash_table_get_keys(best->data);
  for (guint i = 0; i < best->sources->len; i++)
    names = g_list_prepend(names, case_text(best, i)->name);
  for (const GList *name = names; name; name = name->next) {
    g_autofree char *path = g_build_filename(self->folder, name->data, NULL);
    if (!g_hash_table_contains(named, name->data)) g_remove(path);
  }
  return TRUE;
}

static void write_snapshot(gpointer data, gpointer store) {
  Store *self = store;
  g_autofree Standing *copy = data;
  g_auto(Standing) standing = *copy;
  if (!g_atomic_int_dec_and_test(&self->pending) || self->error) return;
  g_autofree char *stats = format_stats(&standing.stats);
  GError *error = NULL;
  if (!write_database(self, &standing, &error) || !write_files(self, standing.best, stats, &error))
    g_atomic_pointer_set(&self->error, error);
}

Store *store_open(const char *folder, const char *identity, const char *notes, const Outset *outset,
                  GError **error) {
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
                  g_strdup(notes),
                  g_bytes_new(identity, strlen(identity)),
                  outset_encode(outset),
                  g_steal_pointer(&database),
                  g_thread_pool_new(write_snapshot, self, 1, TRUE, NULL),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                  NULL,
                  0};
  return self;
}

static gboolean read_standing(sqlite3 *database, const Case *input, Standing *standing) {
  g_autoptr(GBytes) bytes = read_part(database, "standing");
  if (bytes && standing_decode(standing, bytes, input)) return TRUE;
  standing_clear(standing);
  return FALSE;
}

gboolean store_load(Store *self, const Case *input, Standing *standing) {
  return read_standing(self->database, input, standing);
}

gboolean store_save(Store *self, const Standing *standing) {
  Standing copy = standing_copy(standing);
  g_atomic_int_inc(&self->pending);
  g_thread_pool_push(self->writer, g_memdup2(&copy, sizeof copy), NULL);
  return !g_atomic_pointer_get(&self->error);
}

gboolean store_close(Store *self, GError **error) {
  g_thread_pool_free(self->writer, FALSE, TRUE);
  gboolean ok = !self->error;
  if (!ok) g_propagate_error(error, self->error);
  sqlite3_close(self->database);
  g_hash_table_unref(self->written);
  g_free(self->folder);
  g_free(self->notes);
  g_clear_pointer(&self->identity, g_bytes_unref);
  g_clear_pointer(&self->outset, g_bytes_unref);
  g_free(self);
  return ok;
}

gboolean store_read(const char *folder, Record *record, GError **error) {
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return FAIL(error, ERROR_INPUT,
                "%s is not a result of cureduce; name the folder that a reduction made", folder);
  g_autoptr(sqlite3) database = open_existing(folder, path, error);
  if (!database) return FALSE;
  g_autoptr(GBytes) outset = read_part(database, "outset");
  return (outset && outset_decode(&record->outset, outset) &&
          read_standing(database, record->outset.input, &record->standing)) ||
         FAIL(error, ERROR_INPUT, "%s holds no result; run the reduction again", folder);
}
