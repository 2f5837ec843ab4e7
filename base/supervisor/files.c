#include "base/supervisor/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STAT_BLOCK = 512, LEAST_BYTES = 4096 };

static FTS *walk(const char *path) {
  return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

/* A tree can be deeper than any path is long, and than there are descriptors. So folders below this
 * depth are first moved up into the tree's root, and removed from there in a later round. */
enum { DEEPEST_REMOVAL = 16 };

typedef struct {
  int root;
  bool moved; /* whether this round moved a folder up */
} Removal;

static void move_up(Removal *self, int parent, const char *name) {
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
  char unique[32];
  snprintf(unique, sizeof unique, ".deep-%llu", (unsigned long long)status.st_ino);
  self->moved |= renameat(parent, name, self->root, unique) == 0;
}

static void remove_entry(Removal *self, int parent, const char *name, int depth) {
  if (unlinkat(parent, name, 0) == 0 || errno != EISDIR) return;
  fchmodat(parent, name, S_IRWXU, 0);
  if (depth == DEEPEST_REMOVAL) {
    move_up(self, parent, name);
    return;
  }
  int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR *entries = folder < 0 ? NULL : fdopendir(folder);
  if (!depth) self->root = folder;
  for (const struct dirent *entry; entries && (entry = readdir(entries));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      remove_entry(self, folder, entry->d_name, depth + 1);
  if (entries)
    closedir(entries);
  else if (folder >= 0)
    close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

bool files_remove(const char *path) {
  for (Removal removal = {.moved = true}; removal.moved;) {
    removal.moved = false;
    remove_entry(&removal, AT_FDCWD, path, 0);
  }
  return lstat(path, &(struct stat){0}) != 0;
}

uint64_t files_size(const char *path) {
  uint64_t size = 0;
  FTS *tree = walk(path);
  for (FTSENT *entry; tree && (entry = fts_read(tree));) {
    uint64_t own = entry->fts_info == FTS_F ? entry->fts_statp->st_blocks * STAT_BLOCK : 0;
    size += own > LEAST_BYTES ? own : LEAST_BYTES;
  }
  if (tree) fts_close(tree);
  return size;
}

int files_move(const char *from, const char *to) {
  FTS *tree = walk(from);
  int failure = tree ? 0 : errno;
  for (FTSENT *entry; !failure && tree && (entry = fts_read(tree));) {
    char target[PATH_MAX];
    if (snprintf(target, sizeof target, "%s%s", to, entry->fts_path + strlen(from)) >= PATH_MAX)
      failure = ENAMETOOLONG;
    else if (entry->fts_info == FTS_D)
      failure = mkdir(target, ACCESSPERMS) == 0 || errno == EEXIST ? 0 : errno;
    else if (entry->fts_info == FTS_F)
      failure = rename(entry->fts_path, target) == 0 ? 0 : errno;
  }
  if (tree) fts_close(tree);
  return failure;
}
