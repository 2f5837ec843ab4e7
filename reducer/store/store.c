#include "reducer/store/store.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#define DATABASE ".cureduce.db"
enum { FORMAT_VERSION = 1 };

/* A run that was just killed holds its lock until it is quite gone. */
enum { LOCK_MILLISECONDS = 500 };

/* Names of parts. They are a stored format, and never change. */
#define PART_RUN_CONFIG "outset"
#define PART_CHECKPOINT "standing"
#define PART_FAILURE_RATE "steadiness"
#define PART_COMPANIONS "companions"

/* The parts "identity", PART_RUN_CONFIG and PART_CHECKPOINT are the run record. All others may be
 * missing, and a release ignores those that it does not know. The exclusive lock lasts until the
 * run ends. */
static const char SCHEMA[] = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                             "CREATE TABLE IF NOT EXISTS parts (name TEXT PRIMARY KEY, value BLOB);"
                             "PRAGMA user_version = 1; COMMIT;";

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct Store {
  char *folder;
  GMutex lock;
  GHashTable *parts; /* the GBytes that are not written yet, by name; under the lock */
  sqlite3 *database;
  GThreadPool *writer;
  ResultFiles *result_files;
  GError *error; /* set once, by the writer */
  int pending;   /* snapshots not yet written; only the last of them is */
};

/* Whether the file system refuses locks, as NFS without its lock service and Lustre without `flock`
 * do. SQLite reports that as a busy database, or as an error of the disk. This drops all locks that
 * the process has on the database, so it is only for after a failure. */
static gboolean refuses_locks(const char *folder) {
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return FALSE;
  struct flock lock = {.l_type = F_RDLCK, .l_len = 1};
  gboolean refused = fcntl(file, F_SETLK, &lock) != 0 && errno != EAGAIN && errno != EACCES;
  close(file);
  return refused;
}

static gboolean fail_database(sqlite3 *database, const char *folder, GError **error) {
  if (refuses_locks(folder))
    return FAIL(error, ERROR_MACHINERY,
                "%s is on a file system without locks, which a result folder needs; choose a "
                "folder on another with -o",
                folder);
  if (sqlite3_errcode(database) == SQLITE_BUSY)
    return FAIL(error, ERROR_INPUT, "another cureduce is working in %s", folder);
  if (sqlite3_errcode(database) == SQLITE_NOTADB || sqlite3_errcode(database) == SQLITE_CORRUPT)
    return FAIL(error, ERROR_INPUT,
                "%s/" DATABASE " is damaged. To lose no work, give the files in %s as the input, "
                "and another folder with -o",
                folder, folder);
  if (g_access(folder, W_OK) != 0)
    return FAIL(error, ERROR_MACHINERY, "cannot write into %s: %s", folder, g_strerror(errno));
  return FAIL(error, ERROR_MACHINERY, "%s/" DATABASE ": %s", folder, sqlite3_errmsg(database));
}

static sqlite3_stmt *prepare(sqlite3 *database, const char *sql) {
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
  return statement;
}

/* The value of a row, or NULL if there is no such row. */
static GBytes *read_row(sqlite3 *database, const char *name) {
  g_autoptr(sqlite3_stmt) row = prepare(database, "SELECT value FROM parts WHERE name = ?");
  if (row) sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC);
  if (sqlite3_step(row) != SQLITE_ROW) return NULL;
  const void *value = sqlite3_column_blob(row, 0);
  return g_bytes_new(value, sqlite3_column_bytes(row, 0));
}

static gboolean write_row(sqlite3 *database, const char *name, GBytes *value) {
  g_autoptr(sqlite3_stmt) row = prepare(database, value ? "REPLACE INTO parts VALUES (?, ?)"
                                                        : "DELETE FROM parts WHERE name = ?");
  return row && sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC) == SQLITE_OK &&
         (!value || sqlite3_bind_blob64(row, 2, g_bytes_get_data(value, NULL),
                                        g_bytes_get_size(value), SQLITE_STATIC) == SQLITE_OK) &&
         sqlite3_step(row) == SQLITE_DONE;
}

/* SQLite takes values of up to a billion bytes, and data files may be larger. So a part whose row
 * has exactly this size is continued in the row of the same name with "+" appended. */
enum { FULL_ROW = 999000000 };

static GBytes *read_part(sqlite3 *database, const char *name) {
  g_autoptr(GBytes) row = read_row(database, name);
  if (!row || g_bytes_get_size(row) != FULL_ROW) return g_steal_pointer(&row);
  g_autofree char *next = g_strconcat(name, "+", NULL);
  g_autoptr(GBytes) rest = read_part(database, next);
  GString *whole = g_string_new_len(g_bytes_get_data(row, NULL), FULL_ROW);
  if (rest) g_string_append_len(whole, g_bytes_get_data(rest, NULL), g_bytes_get_size(rest));
  return g_string_free_to_bytes(whole);
}

static gboolean write_part(sqlite3 *database, const char *name, GBytes *value) {
  gsize size = value ? g_bytes_get_size(value) : 0;
  if (size < FULL_ROW) return write_row(database, name, value);
  g_autofree char *next = g_strconcat(name, "+", NULL);
  g_autoptr(GBytes) row = g_bytes_new_from_bytes(value, 0, FULL_ROW);
  g_autoptr(GBytes) rest = g_bytes_new_from_bytes(value, FULL_ROW, size - FULL_ROW);
  return write_row(database, name, row) && write_part(database, next, rest);
}

static sqlite3 *open_existing(const char *folder, const char *path, GError **error) {
  g_autoptr(sqlite3) database = NULL;
  sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL);
  sqlite3_busy_timeout(database, LOCK_MILLISECONDS);
  g_autoptr(sqlite3_stmt) version = prepare(database, "PRAGMA user_version");
  if (sqlite3_step(version) != SQLITE_ROW) return fail_database(database, folder, error), NULL;
  if (sqlite3_column_int(version, 0) > FORMAT_VERSION)
    return FAIL_NULL(error, ERROR_INPUT, "%s was written by a newer cureduce", folder);
  return g_steal_pointer(&database);
}

static char *read_text(sqlite3 *database, const char *name) {
  g_autoptr(GBytes) bytes = read_part(database, name);
  if (!bytes) return NULL;
  gsize size = g_bytes_get_size(bytes);
  return g_strndup(size ? g_bytes_get_data(bytes, NULL) : "", size);
}

static gboolean check_tools(const char *folder, const char *ours, const char *theirs,
                            GError **error) {
  if (!ours || !theirs || g_str_equal(ours, theirs)) return TRUE;
  g_auto(GStrv) now = g_strsplit(ours, "\n", -1), then = g_strsplit(theirs, "\n", -1);
  guint i = 0;
  while (now[i] && then[i] && g_str_equal(now[i], then[i])) i++;
  return FAIL(error, ERROR_INPUT,
              "%s holds a result that was made with another toolkit or compiler\n  then  %s\n  now "
              "  %s\nGo back to that one, or choose another folder with -o. To lose no work, give "
              "the files in %s as the input.",
              folder, then[i] && *then[i] ? then[i] : "none", now[i] && *now[i] ? now[i] : "none",
              folder);
}

static gboolean check_symptom(const char *folder, const char *ours, const char *theirs,
                              GError **error) {
  return !ours || !theirs || g_str_equal(ours, theirs) ||
         FAIL(error, ERROR_INPUT,
              "%s holds the result for another failure\n  then  %s\n  now   %s\nIf something that "
              "the commands need is down, try again later; else choose another folder with -o.",
              folder, theirs, ours);
}

gboolean store_exists(const char *folder) {
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean store_may_open(const char *folder, Identity identity, GError **error) {
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  if (!store_exists(folder)) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (entries ? !g_dir_read_name(entries) : !g_file_test(folder, G_FILE_TEST_EXISTS)) return TRUE;
    return FAIL(error, ERROR_INPUT,
                "%s exists and is not a result of cureduce; choose another with -o", folder);
  }
  g_autoptr(sqlite3) database = open_existing(folder, path, error);
  if (!database) return FALSE;
  g_autofree char *digest = read_text(database, "identity"), *tools = read_text(database, "tools");
  g_autofree char *portable = read_text(database, "portable");
  g_autofree char *symptom = read_text(database, "symptom");
  if (!digest || !identity.digest || g_str_equal(digest, identity.digest) ||
      g_strcmp0(portable, identity.portable) == 0)
    return check_tools(folder, identity.tools, tools, error) &&
           check_symptom(folder, identity.symptom, symptom, error);
  return FAIL(error, ERROR_INPUT,
              "%s holds the result for another input, script or options; remove it, or choose "
              "another folder with -o",
              folder);
}

static void release(gpointer bytes) {
  if (bytes) g_bytes_unref(bytes);
}

static GHashTable *parts_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
}

void store_put(Store *self, const char *name, GBytes *value) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_hash_table_insert(self->parts, g_strdup(name), value);
}

static void put_text(Store *self, const char *name, const char *text) {
  if (text) store_put(self, name, g_bytes_new(text, strlen(text)));
}

const ResultFiles *store_result_files(const Store *self) { return self->result_files; }

GBytes *store_get(Store *self, const char *name) { return read_part(self->database, name); }

static gboolean write_database(Store *self, const Checkpoint *checkpoint, GError **error) {
  store_put(self, PART_CHECKPOINT, checkpoint_encode(checkpoint));
  store_put(self, PART_FAILURE_RATE,
            g_bytes_new(&checkpoint->stats.failure_rate, sizeof(FailureRate)));
  g_mutex_lock(&self->lock);
  g_autoptr(GHashTable) parts = self->parts;
  self->parts = parts_new();
  g_mutex_unlock(&self->lock);
  gboolean ok = sqlite3_exec(self->database, "BEGIN", NULL, NULL, NULL) == SQLITE_OK;
  GHashTableIter each;
  g_hash_table_iter_init(&each, parts);
  for (gpointer name, value; ok && g_hash_table_iter_next(&each, &name, &value);)
    ok = write_part(self->database, name, value);
  return (ok && sqlite3_exec(self->database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK) ||
         fail_database(self->database, self->folder, error);
}

/* Fails if the folder was moved or removed. SQLite would go on writing to its open file, and a new
 * folder of the old name would get only part of the case. */
static gboolean is_in_place(const Store *self, GError **error) {
  int moved = FALSE;
  sqlite3_file_control(self->database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return !moved || FAIL(error, ERROR_MACHINERY,
                        "%s was moved or removed during the run; if it was moved, carry on with "
                        "its new name in -o",
                        self->folder);
}

/* Runs in the writer's thread. Takes `data`, a Checkpoint, and skips it if a newer one is
 * waiting. */
static void write_snapshot(gpointer data, gpointer store) {
  Store *self = store;
  g_autofree Checkpoint *copy = data;
  g_auto(Checkpoint) checkpoint = *copy;
  if (!g_atomic_int_dec_and_test(&self->pending) || self->error) return;
  GError *error = NULL;
  if (!is_in_place(self, &error) || !write_database(self, &checkpoint, &error) ||
      !is_in_place(self, &error) || !result_files_write(self->result_files, &checkpoint, &error))
    g_atomic_pointer_set(&self->error, error);
}

Store *store_open(const char *folder, Identity identity, const char *notes, const RunConfig *config,
                  GError **error) {
  if (!store_may_open(folder, identity, error)) return NULL;
  if (g_mkdir_with_parents(folder, 0777) != 0)
    return FAIL_NULL(error, errno == ENOSPC || errno == EDQUOT ? ERROR_MACHINERY : ERROR_INPUT,
                     "cannot make %s: %s", folder, g_strerror(errno));
  g_autofree char *path = g_build_filename(folder, DATABASE, NULL);
  g_autoptr(sqlite3) database = NULL;
  if (sqlite3_open(path, &database) != SQLITE_OK ||
      sqlite3_busy_timeout(database, LOCK_MILLISECONDS) != SQLITE_OK ||
      sqlite3_exec(database, SCHEMA, NULL, NULL, NULL) != SQLITE_OK)
    return fail_database(database, folder, error), NULL;
  Store *self = g_new(Store, 1);
  *self = (Store){g_strdup(folder), .parts = parts_new(), g_steal_pointer(&database),
                  g_thread_pool_new(write_snapshot, self, 1, TRUE, NULL),
                  result_files_new(folder, notes, config->companions)};
  g_mutex_init(&self->lock);
  put_text(self, "identity", identity.digest);
  put_text(self, "portable", identity.portable);
  put_text(self, "tools", identity.tools);
  put_text(self, "symptom", identity.symptom);
  store_put(self, PART_RUN_CONFIG, run_config_encode(config));
  store_put(self, PART_COMPANIONS,
            config->companions ? g_variant_get_data_as_bytes(config->companions) : NULL);
  return self;
}

static gboolean read_checkpoint(sqlite3 *database, const Case *input, Checkpoint *checkpoint) {
  g_autoptr(GBytes) bytes = read_part(database, PART_CHECKPOINT);
  if (!bytes || !checkpoint_decode(checkpoint, bytes, input))
    return checkpoint_clear(checkpoint), FALSE;
  g_autoptr(GBytes) more = read_part(database, PART_FAILURE_RATE);
  const FailureRate *failure_rate =
      more && g_bytes_get_size(more) == sizeof *failure_rate ? g_bytes_get_data(more, NULL) : NULL;
  if (failure_rate && failure_rate->failures && failure_rate->failures <= failure_rate->runs)
    checkpoint->stats.failure_rate = *failure_rate;
  return TRUE;
}

gboolean store_load(Store *self, const Case *input, Checkpoint *checkpoint) {
  return read_checkpoint(self->database, input, checkpoint);
}

gboolean store_save(Store *self, const Checkpoint *checkpoint) {
  Checkpoint copy = checkpoint_copy(checkpoint);
  g_atomic_int_inc(&self->pending);
  g_thread_pool_push(self->writer, g_memdup2(&copy, sizeof copy), NULL);
  return !g_atomic_pointer_get(&self->error);
}

gboolean store_close(Store *self, GError **error) {
  g_thread_pool_free(self->writer, FALSE, TRUE);
  gboolean ok = !self->error;
  if (!ok) g_propagate_error(error, self->error);
  sqlite3_close(self->database);
  result_files_free(self->result_files);
  g_free(self->folder);
  g_hash_table_unref(self->parts);
  g_mutex_clear(&self->lock);
  g_free(self);
  return ok;
}

static char *find_database(const char *folder, GError **error) {
  if (store_exists(folder)) return g_build_filename(folder, DATABASE, NULL);
  return FAIL_NULL(error, ERROR_INPUT,
                   "%s is not a result of cureduce; name the folder that a reduction made", folder);
}

/* Asks fcntl() directly, whose locks SQLite uses. */
gboolean store_is_busy(const char *folder, gboolean *busy, GError **error) {
  g_autofree char *path = find_database(folder, error);
  if (!path) return FALSE;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return FAIL(error, ERROR_INPUT, "%s: %s", path, g_strerror(errno));
  struct flock lock = {.l_type = F_RDLCK};
  *busy = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(file);
  return TRUE;
}

gboolean store_read(const char *folder, RunRecord *record, GError **error) {
  g_autofree char *path = find_database(folder, error);
  g_autoptr(sqlite3) database = path ? open_existing(folder, path, error) : NULL;
  if (!database) return FALSE;
  g_autoptr(GBytes) config = read_part(database, PART_RUN_CONFIG);
  g_autoptr(GBytes) companions = read_part(database, PART_COMPANIONS);
  if (companions) record->config.companions = companions_decode(companions);
  return (config && run_config_decode(&record->config, config) &&
          read_checkpoint(database, record->config.input, &record->checkpoint)) ||
         FAIL(error, ERROR_INPUT, "%s holds no result; run the reduction again", folder);
}
