#include "capture/recorder/snapshot.h"

#include <stdlib.h>
#include <string.h>

/* Device addresses lie between these. */
#define LOWEST_ADDRESS (1ULL << 32)
#define HIGHEST_ADDRESS (1ULL << 49)

enum { MOST_REGIONS = 4096 };

static const char NO_ROOM[] = "there was no room in the recording (see --max-recording)";

void snapshot_clear(Snapshot *self) {
  free(self->regions);
  *self = (Snapshot){0};
}

void snapshot_add(Snapshot *self, RecordedMemory region) {
  self->regions = resize(self->regions, (self->count + 1) * sizeof region);
  self->regions[self->count++] = region;
  self->bytes += region.size;
  if (self->count > MOST_REGIONS) self->obstacle = "it reaches too many allocations";
}

static bool knows(const Snapshot *self, uint64_t address) {
  for (size_t i = 0; i < self->count; i++)
    if (address - self->regions[i].address < self->regions[i].size) return true;
  return false;
}

static void follow_address(Snapshot *self, uint64_t address) {
  static const int QUESTIONS[] = {POINTER_MEMORY_TYPE, POINTER_DEVICE_ORDINAL, POINTER_RANGE_START,
                                  POINTER_RANGE_SIZE};
  int type = 0, device = 0;
  RecordedMemory region = {0};
  void *answers[] = {&type, &device, &region.address, &region.size};
  if (self->driver->pointer_attributes(4, QUESTIONS, answers, address) || !type ||
      address - region.address >= region.size)
    return;
  if (type == MEMORY_TYPE_DEVICE && device != self->device)
    self->obstacle = "it reaches the memory of another GPU";
  snapshot_add(self, region);
}

void snapshot_follow(Snapshot *self, const void *bytes, size_t size) {
  uint64_t word, previous = 0;
  for (size_t at = 0; at + sizeof word <= size && !self->obstacle; at += sizeof word) {
    memcpy(&word, (const char *)bytes + at, sizeof word);
    if (word >= LOWEST_ADDRESS && word < HIGHEST_ADDRESS && word != previous && !knows(self, word))
      follow_address(self, word);
    previous = word;
  }
}

uint64_t snapshot_store(Snapshot *self, const void *bytes, size_t size) {
  uint64_t offset = self->obstacle ? 0 : recording_writer_bytes(bytes, size);
  if (!offset && !self->obstacle) self->obstacle = NO_ROOM;
  return offset;
}

void snapshot_write(Snapshot *self, JsonChunk *json, bool follow) {
  uint64_t room = recording_writer_room();
  fputs("\"memory\":[", json->stream);
  for (size_t i = 0; i < self->count && !self->obstacle; i++) {
    /* A launch is begun only if its result will fit as well. */
    if (follow && 2 * self->bytes > room) {
      self->obstacle = NO_ROOM;
      break;
    }
    RecordedMemory region = self->regions[i];
    char *bytes = resize(NULL, region.size);
    if (self->driver->copy((uintptr_t)bytes, region.address, region.size))
      self->obstacle = "some of its memory cannot be read";
    else if (follow)
      snapshot_follow(self, bytes, region.size);
    fprintf(json->stream, "%s{\"address\":%lu,\"bytes\":%lu", i ? "," : "", region.address,
            snapshot_store(self, bytes, region.size));
    if (region.symbol) {
      fputs(",\"symbol\":", json->stream);
      json_chunk_quote(json, region.symbol);
    }
    fputc('}', json->stream);
    free(bytes);
  }
  fputc(']', json->stream);
}
