#include "capture/recorder/recent_work.h"

#include "capture/recorder/recording_writer.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 1024, MOST_PAIRS = 20000 };

static Work recent[REMEMBERED];
static uint64_t work_count, pair_count;

static bool may_conflict(const Work *one, const Work *other) {
  bool same_values = one->call && one->call == other->call && one->content == other->content;
  for (const MemoryArea *a = one->areas; a < one->areas + one->area_count; a++)
    for (const MemoryArea *b = other->areas; b < other->areas + other->area_count; b++)
      if ((a->is_written || b->is_written) && !(same_values && a->is_written && b->is_written) &&
          memory_areas_meet(a, b, NULL))
        return true;
  return false;
}

static void write_work(const Work *self, JsonChunk *json) {
  fprintf(json->stream, "{\"stream\":%u,", self->stamp.stream);
  if (self->launch) {
    fprintf(json->stream, "\"launch\":%lu}", self->launch);
    return;
  }
  fprintf(json->stream, "\"call\":\"%s\",\"areas\":[", self->call);
  for (size_t i = 0; i < self->area_count; i++) {
    const MemoryArea *area = &self->areas[i];
    fprintf(json->stream,
            "%s{\"address\":%lu,\"width\":%lu,\"pitch\":%lu,\"rows\":%lu,\"written\":%s}",
            i ? "," : "", area->address, area->width, area->pitch, area->rows,
            area->is_written ? "true" : "false");
  }
  fputs("]}", json->stream);
}

static void write_pair(const Work *earlier, const Work *later) {
  JsonChunk json;
  json_chunk_begin(&json);
  fputs("{\"work\":[", json.stream);
  write_work(earlier, &json);
  fputc(',', json.stream);
  write_work(later, &json);
  fputs("]}", json.stream);
  if (json_chunk_end(&json, pair_count < MOST_PAIRS ? CHUNK_PAIR : NULL)) {
    pair_count++;
    return;
  }
  /* No later pair is written either, since the one that was lost may be what orders it. */
  pair_count = UINT64_MAX;
  recording_writer_note_lost_pairs();
}

void recent_work_add(Work work) {
  for (uint64_t i = work_count > REMEMBERED ? work_count - REMEMBERED : 0;
       i < work_count && pair_count != UINT64_MAX; i++) {
    const Work *earlier = &recent[i % REMEMBERED];
    if (!stream_order_precedes(earlier->stamp, work.stamp) && may_conflict(earlier, &work))
      write_pair(earlier, &work);
  }
  Work *oldest = &recent[work_count++ % REMEMBERED];
  size_t size = work.area_count * sizeof *work.areas;
  work.areas = memcpy(checked_realloc(oldest->areas, size), work.areas, size);
  *oldest = work;
}
