/* The device memory that a launch can reach: whole allocations, found by taking each aligned word
 * that holds an address within one for a pointer. The driver is asked for their bounds, so it does
 * not matter how they were allocated. */
#pragma once

#include "capture/recorder/nvidia.h"
#include "capture/recorder/recording_writer.h"

typedef struct {
  uint64_t address;
  size_t size;
  const char *symbol; /* of a variable, borrowed; or NULL */
} RecordedMemory;

typedef struct {
  const Driver *driver;
  int device;
  RecordedMemory *regions;
  size_t count, bytes;
  const char *obstacle; /* why the launch cannot be recorded, or NULL */
} Snapshot;

void snapshot_clear(Snapshot *self);
void snapshot_add(Snapshot *self, RecordedMemory region);

/* Adds the allocations that `bytes` point into. */
void snapshot_follow(Snapshot *self, const void *bytes, size_t size);

/* recording_writer_bytes(), where no room is an obstacle. */
uint64_t snapshot_store(Snapshot *self, const void *bytes, size_t size);

/* Stores what the regions hold now, and writes the member "memory". With `follow`, the allocations
 * that they point into are added as it goes. */
void snapshot_write(Snapshot *self, JsonChunk *json, bool follow);
