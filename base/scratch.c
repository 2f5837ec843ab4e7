#include "base/scratch.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/supervised.h"
#include "base/supervisor/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>

struct Scratch {
  Folder *root;
  char *path;         /* the path that is given to callers */
  int descriptor;     /* of the folder */
  int claim;          /* a file in it that is locked while it is in use, or -1 */
  Supervisor sweeper; /* removes the folder if we are killed; its pid is 0 if it did not start */
};

static gboolean unpack(const Scratch *self, const char *name, GError **error) {
  GResource *resource = embedded_get_resource();
  g_autofree char *path = scratch_path(self, name);
  if (!g_str_has_suffix(name, "/")) {
    g_autoptr(GBytes) bytes = g_resource_lookup_data(resource, name, 0, error);
    return bytes &&
           g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
  }
  g_mkdir(path, 0700);
  g_auto(GStrv) children = g_resource_enumerate_children(resource, name, 0, error);
  for (char **child = children; child && *child; child++) {
    g_autofree char *inner = g_strconcat(name, *child, NULL);
    if (!unpack(self, inner, error)) return FALSE;
  }
  return children != NULL;
}

#define PREFIX "cureduce-"

/* The lock file's name has the host's name in it: where the temporary folder is shared, a lock may
 * not reach other machines. */
static char *claim_path(const char *root) {
  return g_strconcat(root, "/claimed by ", g_get_host_name(), NULL);
}

/* Makes and locks the file that marks the folder as in use. The file gets its final name only once
 * it is locked, so that no other run finds it unlocked. */
static int claim(const char *root) {
  g_autofree char *draft = g_build_filename(root, "claim", NULL), *path = claim_path(root);
  int file = open(draft, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0) g_rename(draft, path);
  return file;
}

/* Removes the folders of earlier runs whose sweeper was killed too, as by a scheduler or a power
 * cut. */
static void remove_unclaimed(const char *parent) {
  g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    if (!g_str_has_prefix(name, PREFIX)) continue;
    g_autofree char *root = g_build_filename(parent, name, NULL), *path = claim_path(root);
    GStatBuf status;
    gboolean ours =
        g_lstat(root, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid();
    int file = ours ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) files_remove(root);
    close(file);
  }
}

/* A path to `name` through /proc, which has none of the odd characters that the folder's path may
 * have. */
static char *plain_path(const Scratch *self, const char *name) {
  return g_strdup_printf("/proc/%d/fd/%d%s%s", getpid(), self->descriptor, *name ? "/" : "", name);
}

static gboolean is_noexec(const char *folder) {
  struct statvfs disk;
  return statvfs(folder, &disk) == 0 && disk.f_flag & ST_NOEXEC;
}

const char *scratch_parent(void) {
  if (!is_noexec(g_get_tmp_dir())) return g_get_tmp_dir();
  const char *others[] = {"/var/tmp", "/tmp", g_get_user_cache_dir()};
  for (guint i = 0; i < G_N_ELEMENTS(others); i++)
    if (g_access(others[i], W_OK) == 0 && !is_noexec(others[i])) return others[i];
  return g_get_tmp_dir();
}

/* With less room than this, compilers fail in ways that do not name the cause. */
static gboolean is_nearly_full(const char *folder) {
  enum { LEAST_BYTES = 4 << 20 };
  struct statvfs disk;
  return statvfs(folder, &disk) == 0 && disk.f_blocks &&
         (guint64)disk.f_bavail * disk.f_frsize < LEAST_BYTES;
}

static Scratch *refuse_parent(const char *parent, const char *cause, GError **error) {
  return FAIL_NULL(error, ERROR_MACHINERY,
                   "cannot use the temporary folder %s: %s; set TMPDIR to another folder", parent,
                   cause);
}

Scratch *scratch_new(GError **error) {
  const char *parent = scratch_parent();
  if (is_noexec(parent))
    return refuse_parent(
        parent, "it is mounted with noexec, so nothing that is built there can run", error);
  remove_unclaimed(parent);
  if (is_nearly_full(parent)) return refuse_parent(parent, "its disk is full", error);
  g_autofree char *root = g_build_filename(parent, PREFIX "XXXXXX", NULL);
  if (!g_mkdtemp(root)) return refuse_parent(parent, g_strerror(errno), error);
  g_autoptr(Scratch) self = g_new0(Scratch, 1);
  self->root = g_canonicalize_filename(root, NULL);
  self->descriptor = open(self->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
  /* No #include can name a path with a double quote, and nvcc passes paths to a shell in double
   * quotes. */
  self->path = strpbrk(self->root, "\"$`\\\n") ? plain_path(self, "") : g_strdup(self->root);
  self->claim = claim(self->root);
  const char *words[] = {"sweep", self->root, NULL};
  if (!supervisor_start(&self->sweeper, words, NULL, NULL, error)) return NULL;
  g_autoptr(GError) failure = NULL;
  return unpack(self, "/", &failure) ? g_steal_pointer(&self)
                                     : refuse_parent(parent, failure->message, error);
}

void scratch_free(Scratch *self) {
  folder_remove(self->root);
  /* NFS keeps a file while it is open, and so its folder; the sweeper removes that. */
  if (self->claim >= 0) close(self->claim);
  close(self->descriptor);
  g_free(self->path);
  if (self->sweeper.pid) supervisor_end(&self->sweeper, &(SupervisorReport){0});
  g_free(self);
}

char *scratch_path(const Scratch *self, const char *name) {
  return g_build_filename(self->path, name, NULL);
}

char *scratch_link(const Scratch *self, const char *target) {
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, target, -1);
  return symlinkat(target, self->descriptor, name) == 0 || errno == EEXIST ? plain_path(self, name)
                                                                           : NULL;
}

Folder *scratch_folder(const Scratch *self, GError **error) {
  g_autofree char *path = scratch_path(self, "XXXXXX");
  if (!g_mkdtemp(path))
    return FAIL_NULL(error, ERROR_MACHINERY, "cannot make a folder in %s: %s", self->root,
                     g_strerror(errno));
  return g_steal_pointer(&path);
}

void folder_remove(Folder *self) {
  files_remove(self);
  g_free(self);
}
