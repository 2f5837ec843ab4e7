/* One launch of a recording, and how it becomes a launch and a module that a side can run. */
#pragma once

#include "oracle/launch/launch.h"
#include "oracle/sides/module.h"

/* An allocation or a variable, where the program had it. */
typedef struct {
  guint64 address;
  char *symbol; /* of a variable, or NULL */
  GBytes *before;
} RecordedMemory;

/* One recorded launch. */
typedef struct {
  guint64 number; /* among all launches of the program, from 1 */
  char *kernel;   /* its symbol */
  guint grid[3], block[3], shared_bytes;
  GBytes *code;          /* the module, as the driver loads it */
  GBytes *ptx;           /* the same object for all launches from one module; or NULL */
  GPtrArray *arguments;  /* of GBytes */
  GArray *allocations;   /* of Region */
  GPtrArray *after;      /* of GBytes, one per region; NULL unless it ran to its end */
  char *fault, *refusal; /* else the driver's error, during it or instead of it; or neither */
} RecordedLaunch;

/* The region that an address lies in, or else ends at; -1 if there is none. */
int recorded_launch_locate(const RecordedLaunch *self, guint64 address);

/* The launch, with an allocation of bytes for each region. Its names are symbols. */
Launch *recorded_launch_to_launch(const RecordedLaunch *self);

/* Gives a launch the grid, the block and the shared memory of this one. */
void recorded_launch_copy_shape(const RecordedLaunch *self, Launch *launch);

/* The module, for that launch. `ptx` stands in for its own, unless it is NULL. */
Module *recorded_launch_module(const RecordedLaunch *self, const char *ptx);

/* "launch 32, smooth<<<dim3(16, 32, 4), dim3(16, 8)>>>" */
char *recorded_launch_describe(const RecordedLaunch *recorded);

/* Appends "<<<dim3(16, 32, 4), dim3(16, 8)>>>". */
void recorded_launch_append_shape(const RecordedLaunch *recorded, GString *text);
