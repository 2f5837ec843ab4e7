#include "oracle/script/large_files.h"

#include "base/error.h"
#include "base/process.h"

#include <glib/gstdio.h>
#include <sys/statvfs.h>

/* The copy takes at most this much, and half of the free disk. */
#define MOST_BYTES (G_GUINT64_CONSTANT(8) << 30)

/* So many names go on one command line. */
enum { BATCH = 200 };

typedef struct {
  Companion companion;
  guint64 stamp; /* of its copy; see stamp_of() */
  gboolean is_written;
} LargeFile;

struct LargeFiles {
  const char *folder;
  const Scratch *scratch;
  GArray *files; /* of LargeFile */
  Folder *copy;  /* NULL until it is made */
  const char *left_out;
};

static int smallest_first(gconstpointer one, gconstpointer other) {
  guint64 ours = ((const LargeFile *)one)->companion.size;
  guint64 theirs = ((const LargeFile *)other)->companion.size;
  return (ours > theirs) - (ours < theirs);
}

static int by_name(gconstpointer one, gconstpointer other) {
  return strcmp(((const LargeFile *)one)->companion.name,
                ((const LargeFile *)other)->companion.name);
}

static void keep_what_fits(LargeFiles *self) {
  g_autofree char *root = scratch_path(self->scratch, NULL);
  struct statvfs disk;
  guint64 room = statvfs(root, &disk) == 0 && disk.f_blocks
                     ? MIN((guint64)disk.f_bavail * disk.f_frsize / 2, MOST_BYTES)
                     : MOST_BYTES;
  g_array_sort(self->files, smallest_first);
  guint kept = 0;
  for (guint i = 0; i < self->files->len; i++) {
    LargeFile file = g_array_index(self->files, LargeFile, i);
    g_autofree char *path = g_build_filename(self->folder, file.companion.name, NULL);
    if (file.companion.size > room || g_access(path, R_OK) != 0) {
      self->left_out = file.companion.name;
      continue;
    }
    room -= file.companion.size;
    g_array_index(self->files, LargeFile, kept++) = file;
  }
  g_array_set_size(self->files, kept);
  g_array_sort(self->files, by_name);
}

LargeFiles *large_files_new(const char *folder, Companions *companions, const Scratch *scratch) {
  LargeFiles self = {folder, scratch, .files = g_array_new(FALSE, FALSE, sizeof(LargeFile))};
  for (Companion each = {0}; companions_next(companions, &each);)
    if (each.kind == COMPANION_LARGE)
      g_array_append_vals(self.files, &(LargeFile){.companion = each}, 1);
  keep_what_fits(&self);
  return g_memdup2(&self, sizeof self);
}

void large_files_free(LargeFiles *self) {
  g_clear_pointer(&self->copy, folder_remove);
  g_array_unref(self->files);
  g_free(self);
}

/* Runs cp, which shares blocks where the file system can, and keeps holes. What it cannot read
 * within a folder is left out, as small files are. */
static gboolean copy_batch(const LargeFiles *self, GPtrArray *names, const char *to,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, "cp", "-RH", "--preserve=mode,timestamps", "--reflink=auto", "-t",
                          to, "--", NULL);
  for (guint i = 0; i < names->len; i++) g_strv_builder_add(words, names->pdata[i]);
  g_auto(GStrv) argv = g_strv_builder_end(words);
  g_mkdir_with_parents(to, 0777);
  Command command = {(const char **)argv, self->folder,
                     .environment = (const char *[]){"LC_ALL=C", NULL}};
  g_autoptr(Exit) exit = process_run(&command, cancellable, error);
  return exit && (!exit->status || g_str_has_suffix(exit->output, "Permission denied\n") ||
                  FAIL(error, ERROR_MACHINERY, "cannot copy the large files of %s: %s",
                       self->folder, g_strchomp(exit->output)));
}

/* Copies the originals whose `is_written` is as given, those of one folder together. */
static gboolean copy_originals(const LargeFiles *self, gboolean is_written, const char *to,
                               GCancellable *cancellable, GError **error) {
  for (guint next = 0; next < self->files->len;) {
    g_autofree char *parent =
        g_path_get_dirname(g_array_index(self->files, LargeFile, next).companion.name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; next < self->files->len && names->len < BATCH; next++) {
      const LargeFile *file = &g_array_index(self->files, LargeFile, next);
      g_autofree char *own = g_path_get_dirname(file->companion.name);
      if (!g_str_equal(own, parent)) break;
      if (file->is_written == is_written) g_ptr_array_add(names, (char *)file->companion.name);
    }
    g_autofree char *folder = g_build_filename(to, parent, NULL);
    if (names->len && !copy_batch(self, names, folder, cancellable, error)) return FALSE;
  }
  return TRUE;
}

/* A number that changes when anything in a file or below a folder does: the sum of their times. */
static guint64 stamp_of(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  GStatBuf status;
  if (g_lstat(path, &status) != 0) return 0;
  guint64 stamp = (guint64)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
  g_autoptr(GDir) entries = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
  for (const char *entry; entries && (entry = g_dir_read_name(entries));)
    stamp += stamp_of(path, entry);
  return stamp;
}

static gboolean make_copy(LargeFiles *self, GCancellable *cancellable, GError **error) {
  g_autoptr(Folder) copy = scratch_folder(self->scratch, error);
  if (!copy || !copy_originals(self, FALSE, copy, cancellable, error)) return FALSE;
  for (guint i = 0; i < self->files->len; i++) {
    LargeFile *file = &g_array_index(self->files, LargeFile, i);
    file->stamp = stamp_of(copy, file->companion.name);
  }
  self->copy = g_steal_pointer(&copy);
  return TRUE;
}

gboolean large_files_write(LargeFiles *self, const char *folder, GCancellable *cancellable,
                           GError **error) {
  if (!self->files->len) return TRUE;
  if ((!self->copy && !make_copy(self, cancellable, error)) ||
      !copy_originals(self, TRUE, folder, cancellable, error))
    return FALSE;
  for (guint i = 0; i < self->files->len; i++)
    if (!companion_write(&g_array_index(self->files, LargeFile, i).companion, folder, self->copy,
                         error))
      return FALSE;
  return TRUE;
}

guint64 large_files_notice_writes(LargeFiles *self) {
  guint64 size = 0;
  for (guint i = 0; self->copy && i < self->files->len; i++) {
    LargeFile *file = &g_array_index(self->files, LargeFile, i);
    if (file->is_written || stamp_of(self->copy, file->companion.name) == file->stamp) continue;
    file->is_written = TRUE;
    size += file->companion.size;
  }
  return size;
}

const char *large_files_left_out(const LargeFiles *self) { return self->left_out; }
