/* A recording of a program's launches (see format.h): making one, and reading one. It is immutable
 * once open, and may be read by many threads. */
#pragma once

#include "base/process.h"
#include "base/scratch.h"
#include "capture/recorded_launch.h"

/* Launches of one kernel that were not recorded, or not checked, for one reason. */
typedef struct {
  char *kernel; /* its symbol, or what stands for one */
  char *reason;
  guint64 first, count;
} Omission;

/* An empty array of Omission. */
GArray *omissions_new(void);

/* Copies it, or adds it to the one with the same kernel and reason. */
void omissions_add(GArray *self, Omission omission);

typedef struct {
  guint64 launches;             /* each is in `recorded_launches` or counted in `omissions` */
  GPtrArray *recorded_launches; /* by number */
  GArray *omissions;
} Recording;

typedef struct {
  guint64 bytes; /* the file never grows past this */
  guint64 per_kernel;
} RecordingLimits;

/* The library that the recorder loads, unless the process has one already. */
char *recording_find_cupti(void);

/* Runs a command with the recorder injected, into a new file at `path`. Only an older recording is
 * replaced. */
Exit *recording_make(const char *const *argv, const char *path, RecordingLimits limits,
                     const Scratch *scratch, GCancellable *cancellable, GError **error);

/* Fails with ERROR_INPUT for a file that is damaged, or from a later release. */
Recording *recording_open(const char *path, GError **error);
void recording_free(Recording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)
