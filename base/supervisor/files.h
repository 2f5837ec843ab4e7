/* Removing, measuring and moving trees of files, with libc alone. Symbolic links are never
 * followed. Both the supervisor and cureduce link this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Removes `path` and all below it, however deep, and even folders without write permission. Returns
 * whether it is gone. */
bool files_remove(const char *path);

/* The bytes that all below `path` takes on disk, where every entry counts as at least a block. */
uint64_t files_size(const char *path);

/* Moves all files below `from` to the same places below `to`. Returns an errno value, or 0. */
int files_move(const char *from, const char *to);
