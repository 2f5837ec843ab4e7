#include "driver/companion_search.h"

#include "base/scratch.h"
#include "base/supervisor/files.h"
#include "reducer/store/store.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <stdlib.h>

/* Every test gets the small files written afresh, which within these limits takes milliseconds. A
 * folder without sources counts as one large file if it has more entries than this, at any depth.
 */
enum { LARGEST_FILE = 256 << 10, MOST_BYTES = 4 << 20, MOST_ENTRIES = 200 };

typedef struct {
  const char *folder;
  GHashTable *taken; /* the names of the case's own files */
  guint sources_seen;
  GArray *files; /* of Companion */
  GStringChunk *texts;
} Search;

static gboolean is_left_out(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *cache = g_build_filename(path, "CMakeCache.txt", NULL);
  return *name == '.' || g_file_test(cache, G_FILE_TEST_EXISTS) || store_exists(path);
}

static void add(Search *self, const char *name, Companion file) {
  file.name = g_string_chunk_insert(self->texts, name);
  g_array_append_val(self->files, file);
}

/* What a link must point to in a test's folder; NULL if it is to be copied as a file. A link within
 * the input stays within it, so that it leads to the candidate. */
static char *find_target(const Search *self, const char *name, const char *path) {
  g_autofree char *real = realpath(path, NULL), *root = realpath(self->folder, NULL);
  if (!real || !root) return g_file_read_link(path, NULL);
  g_autoptr(GFile) inner = g_file_new_for_path(real), outer = g_file_new_for_path(root);
  g_autofree char *within =
      g_file_equal(inner, outer) ? g_strdup(".") : g_file_get_relative_path(outer, inner);
  if (!within) return g_file_test(real, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&real) : NULL;
  GString *target = g_string_new(within);
  for (const char *at = name; (at = strchr(at, '/')); at++) g_string_prepend(target, "../");
  return g_string_free(target, FALSE);
}

static void search_folder(Search *self, const char *name);

static void search_subfolder(Search *self, const char *name, const char *path) {
  guint first = self->files->len, sources_before = self->sources_seen;
  add(self, name, (Companion){.kind = COMPANION_FOLDER});
  if (!g_str_equal(path, scratch_parent())) search_folder(self, name);
  if (self->sources_seen > sources_before || self->files->len - first <= MOST_ENTRIES) return;
  g_array_set_size(self->files, first);
  add(self, name, (Companion){.kind = COMPANION_LARGE, .size = files_size(path)});
}

static void search_entry(Search *self, const char *name) {
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  if (g_hash_table_contains(self->taken, name)) {
    self->sources_seen++;
    return;
  }
  g_autofree char *target =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? find_target(self, name, path) : NULL;
  GStatBuf status;
  if (target)
    add(self, name,
        (Companion){.kind = COMPANION_LINK,
                    .bytes = g_string_chunk_insert(self->texts, target),
                    .length = strlen(target) + 1});
  if (target || g_stat(path, &status) != 0 || g_access(path, R_OK) != 0) return;
  if (S_ISDIR(status.st_mode) && !is_left_out(path)) search_subfolder(self, name, path);
  if (!S_ISREG(status.st_mode)) return;
  /* A time in the future would make a stale object file look up to date. */
  gint64 modified = status.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status.st_mtim.tv_nsec;
  gint64 latest = (g_get_real_time() - G_USEC_PER_SEC) * 1000;
  add(self, name,
      (Companion){.kind = COMPANION_FILE,
                  .mode = status.st_mode & ACCESSPERMS,
                  .modified = CLAMP(modified, 0, latest),
                  .size = status.st_blocks * 512,
                  .length = status.st_size});
}

static void search_folder(Search *self, const char *name) {
  g_autofree char *path = g_build_filename(self->folder, name, NULL);
  g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
  for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
    g_autofree char *inner = g_build_filename(name, entry, NULL);
    search_entry(self, inner);
  }
}

/* Searches a folder that the user gave. Those above it are listed too, but not searched. */
static void search_given(Search *self, const char *given) {
  g_autoptr(GFile) root = g_file_new_for_path(self->folder), folder = g_file_new_for_path(given);
  g_autofree char *name = g_file_get_relative_path(root, folder);
  for (gsize end = 1; name && name[end - 1]; end++) {
    if (name[end] && name[end] != '/') continue;
    g_autofree char *above = g_strndup(name, end);
    add(self, above, (Companion){.kind = COMPANION_FOLDER});
  }
  search_folder(self, name ? name : "");
}

static int by_length(gconstpointer one, gconstpointer other) {
  gsize ours = (*(Companion *const *)one)->length, theirs = (*(Companion *const *)other)->length;
  return (ours > theirs) - (ours < theirs);
}

/* Reads the files, the smallest first, as far as the limits go. The rest become large ones. */
static void read_small_files(Search *self) {
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  for (guint i = 0; i < self->files->len; i++)
    if (g_array_index(self->files, Companion, i).kind == COMPANION_FILE)
      g_ptr_array_add(files, &g_array_index(self->files, Companion, i));
  g_ptr_array_sort(files, by_length);
  gsize total = 0;
  for (guint i = 0; i < files->len; i++) {
    Companion *file = files->pdata[i];
    g_autofree char *path = g_build_filename(self->folder, file->name, NULL), *bytes = NULL;
    if (file->length <= LARGEST_FILE && (total += file->length) <= MOST_BYTES &&
        g_file_get_contents(path, &bytes, &file->length, NULL)) {
      file->bytes = g_string_chunk_insert_len(self->texts, bytes, (gssize)file->length);
    } else {
      file->kind = COMPANION_LARGE;
      file->length = 0;
    }
  }
}

Companions *companion_search(const char *folder, char **given, const Case *input) {
  g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) modes = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint i = 0; i < input->sources->len; i++) {
    char *name = case_text(input, i)->name;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    /* A script may edit its candidate, and the user the result, even if the input is read-only. */
    guint32 mode = g_stat(path, &status) == 0 ? (status.st_mode & ACCESSPERMS) | S_IWUSR : 0;
    g_array_append_val(modes, mode);
    g_hash_table_add(taken, name);
  }
  g_autofree char **data = (char **)g_hash_table_get_keys_as_array(input->data, NULL);
  for (char **name = data; *name; name++) g_hash_table_add(taken, *name);

  g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(Companion));
  g_autoptr(GStringChunk) texts = g_string_chunk_new(LARGEST_FILE);
  Search self = {folder, taken, 0, files, texts};
  for (; *given; given++)
    if (g_file_test(*given, G_FILE_TEST_IS_DIR)) search_given(&self, *given);
  read_small_files(&self);
  return companions_new(modes, files);
}
