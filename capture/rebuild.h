/* The program's source files, each built once more by nvcc, unoptimized. That gives the reference
 * for its launches, and the listing to cut a kernel out of. */
#pragma once

#include "capture/recording.h"

typedef struct {
  char *path;
  char *ptx;       /* NULL if it does not build, for the reason in `error` */
  GBytes *listing; /* see cut/listing.h; empty if this nvcc writes none */
  GError *error;
} Rebuilt;

typedef struct {
  const char *const *command; /* nvcc and its flags */
  const Scratch *scratch;
  guint jobs;
  GCancellable *cancellable;
} RebuildSettings;

typedef struct Rebuild Rebuild;

/* Starts in the background. The paths are absolute. Borrows the settings until the wait is over. */
Rebuild *rebuild_start(const char *const *paths, const RebuildSettings *settings);

/* One Rebuilt for each path, borrowed. */
const GPtrArray *rebuild_wait(Rebuild *self);

void rebuild_free(Rebuild *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rebuild, rebuild_free)

/* The one among `files` that has a launch's kernel. Else fails with a reason that names no launch.
 */
const Rebuilt *rebuilt_find(const GPtrArray *files, const RecordedLaunch *recorded, GError **error);

/* A symbol of the recording as this build has it. What is private to a file has a hash in its name,
 * which differs between builds. */
char *rebuilt_symbol(const Rebuilt *self, const char *symbol);

/* Like recorded_launch_module(), with this build's PTX. */
Module *rebuilt_module(const Rebuilt *self, const RecordedLaunch *recorded);
