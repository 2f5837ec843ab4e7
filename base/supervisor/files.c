#include "base/supervisor/files.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { STAT_BLOCK = 512, LEAST_BYTES = 4096 };

static FTS *walk(const char *path) {
  return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

bool files_remove(const char *path) {
  FTS *tree = walk(path);
  for (FTSENT *entry; tree && (entry = fts_read(tree));)
    if (entry->fts_info == FTS_D)
      chmod(entry->fts_path, S_IRWXU);
    else
      remove(entry->fts_path);
  if (tree) fts_close(tree);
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
