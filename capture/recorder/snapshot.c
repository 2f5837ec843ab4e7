#include "capture/recorder/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* Device addresses lie between these. */
#define LOWEST_ADDRESS (1ULL << 32)
#define HIGHEST_ADDRESS (1ULL << 49)

enum { MOST_ALLOCATIONS = 4096 };

static const char NO_ROOM[] = "there was no room in the recording (see --max-recording)";

void snapshot_clear(Snapshot *self) {
  free(self->allocations);
  *self = (Snapshot){0};
}

void snapshot_add(Snapshot *self, DeviceAllocation allocation) {
  self->allocations = checked_realloc(self->allocations, (self->count + 1) * sizeof allocation);
  self->allocations[self->count++] = allocation;
  self->bytes += allocation.size;
  if (self->count > MOST_ALLOCATIONS) self->skip_reason = "it reaches too many allocations";
}

static bool knows(const Snapshot *self, uint64_t address) {
  for (size_t i = 0; i < self->count; i++)
    if (address - self->allocations[i].address < self->allocations[i].size) return true;
  return false;
}

static void follow_address(Snapshot *self, uint64_t address) {
  static const int ATTRIBUTES[] = {POINTER_MEMORY_TYPE, POINTER_DEVICE_ORDINAL, POINTER_RANGE_START,
                                   POINTER_RANGE_SIZE};
  int type = 0, device = 0;
  DeviceAllocation allocation = {0};
  void *values[] = {&type, &device, &allocation.address, &allocation.size};
  if (self->driver->pointer_attributes(4, ATTRIBUTES, values, address) || !type ||
      address - allocation.address >= allocation.size)
    return;
  if (type == MEMORY_TYPE_DEVICE && device != self->device)
    self->skip_reason = "it reaches the memory of another GPU";
  snapshot_add(self, allocation);
}

void snapshot_follow(Snapshot *self, const void *bytes, size_t size) {
  uint64_t word, previous = 0;
  for (size_t at = 0; at + sizeof word <= size && !self->skip_reason; at += sizeof word) {
    memcpy(&word, (const char *)bytes + at, sizeof word);
    if (word >= LOWEST_ADDRESS && word < HIGHEST_ADDRESS && word != previous && !knows(self, word))
      follow_address(self, word);
    previous = word;
  }
}

uint64_t snapshot_store(Snapshot *self, const void *bytes, size_t size) {
  uint64_t offset = self->skip_reason ? 0 : recording_writer_bytes(bytes, size);
  if (!offset && !self->skip_reason) self->skip_reason = NO_ROOM;
  return offset;
}

void snapshot_write(Snapshot *self, JsonChunk *json, bool follow) {
  uint64_t room = recording_writer_room();
  fputs("\"memory\":[", json->stream);
  for (size_t i = 0; i < self->count && !self->skip_reason; i++) {
    /* A launch is recorded only if its result will fit as well. */
    if (follow && 2 * self->bytes > room) {
      self->skip_reason = NO_ROOM;
      break;
    }
    DeviceAllocation allocation = self->allocations[i];
    char *bytes = checked_realloc(NULL, allocation.size);
    if (self->driver->copy((uintptr_t)bytes, allocation.address, allocation.size))
      self->skip_reason = "some of its memory cannot be read";
    else if (follow)
      snapshot_follow(self, bytes, allocation.size);
    fprintf(json->stream, "%s{\"address\":%lu,\"bytes\":%lu", i ? "," : "", allocation.address,
            snapshot_store(self, bytes, allocation.size));
    if (allocation.symbol) {
      fputs(",\"symbol\":", json->stream);
      json_chunk_quote(json, allocation.symbol);
    }
    fputc('}', json->stream);
    free(bytes);
  }
  fputc(']', json->stream);
}
