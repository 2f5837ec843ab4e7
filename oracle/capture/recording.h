/* A recording of a program's launches (see format.h): making one, and reading one. It is immutable
 * once open, and may be read by many threads. */
#pragma once

#include "oracle/launch.h"
#include "oracle/module.h"
#include "oracle/process.h"
#include "oracle/scratch.h"

/* An allocation or a variable, where the program had it. */
typedef struct {
  guint64 address;
  char *symbol; /* of a variable, or NULL */
  GBytes *before;
} Region;

/* One recorded launch. */
typedef struct {
  guint64 number; /* among all launches of the program, from 1 */
  char *kernel;   /* its symbol */
  guint grid[3], block[3], shared_bytes;
  GBytes *code;          /* the module, as the driver loads it */
  GBytes *ptx;           /* the same object for all launches from one module; or NULL */
  GPtrArray *arguments;  /* of GBytes */
  GArray *regions;       /* of Region */
  GPtrArray *after;      /* of GBytes, one per region; NULL unless it ran to its end */
  char *fault, *refusal; /* else the driver's error, during it or instead of it; or neither */
} Take;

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
  guint64 launches; /* each is in `takes` or counted in `omissions` */
  GPtrArray *takes; /* by number */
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

/* The region that an address lies in, or else ends at; -1 if there is none. */
int take_locate(const Take *self, guint64 address);

/* The element of memory whose type is not known. */
extern const Type RAW_BYTE;

/* The launch, with an allocation of bytes for each region. Its names are symbols. */
Launch *take_launch(const Take *self);

/* Gives a launch the grid, the block and the shared memory of this one. */
void take_shape_launch(const Take *self, Launch *launch);

/* The module, for that launch. `ptx` stands in for its own, unless it is NULL. */
Module *take_module(const Take *self, const char *ptx);

/* A symbol as C++ writes its name, with no parameters: `geo::flux<double>`. */
char *symbol_demangle(const char *symbol);
