/* Work on trees of files. Links are never followed. cureduce itself links this too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether it is gone. Folders that their owner has locked go too. */
bool files_remove(const char *path);

/* The bytes that all below `path` takes on disk, where every entry counts as at least a block. */
uint64_t files_size(const char *path);

/* Moves all files below `from` to the same places below `to`. Returns an errno value, or 0. */
int files_move(const char *from, const char *to);
