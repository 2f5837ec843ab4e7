#include "capture/recorder/stream_order.h"

#include "capture/recorder/nvidia.h"
#include "capture/recorder/recording_writer.h"

#include <search.h>
#include <stdlib.h>

/* Streams take the clocks in turn. Two that share a clock count as one stream. */
enum { CLOCKS = 64 };

/* For each clock, the time of its last work that is known to come before. */
typedef struct {
  uint64_t times[CLOCKS];
} Clock;

/* Both begin with the handle by which their trees are sorted. */
typedef struct {
  void *handle;
  unsigned number;
  bool is_blocking; /* it and the legacy default stream wait for each other */
} Stream;

typedef struct {
  void *handle;
  Clock clock;
} Event;

static void *streams, *events;
static unsigned stream_count;
static Clock clocks[CLOCKS]; /* the first is the legacy default stream's */
static Clock host, blocking_streams, frees;

static void join(Clock *self, const Clock *other) {
  for (unsigned i = 0; i < CLOCKS; i++)
    if (other->times[i] > self->times[i]) self->times[i] = other->times[i];
}

static int by_handle(const void *a, const void *b) {
  uintptr_t one = (uintptr_t) * (void *const *)a, other = (uintptr_t) * (void *const *)b;
  return (one > other) - (one < other);
}

static void *find(void *const *tree, void *handle) {
  void **node = tfind(&handle, tree, by_handle);
  return node ? *node : NULL;
}

/* The tree's item for a handle, added if there is none. The caller fills it in. */
static void *find_or_add(void **tree, void *handle, size_t size) {
  void **item = find(tree, handle);
  if (item) return item;
  *(item = checked_realloc(NULL, size)) = handle;
  if (!tsearch(item, tree, by_handle)) abort();
  return item;
}

void stream_order_create_stream(void *stream, bool is_blocking) {
  *(Stream *)find_or_add(&streams, stream, sizeof(Stream)) =
      (Stream){stream, ++stream_count, is_blocking};
}

void stream_order_create_event(void *event) {
  *(Event *)find_or_add(&events, event, sizeof(Event)) = (Event){.handle = event};
}

void stream_order_destroy_event(void *event) {
  Event *known = find(&events, event);
  tdelete(&event, &events, by_handle);
  free(known);
}

static Stream find_stream(void *handle) {
  static _Thread_local Stream of_thread = {.is_blocking = true};
  if ((uintptr_t)handle <= STREAM_LEGACY) return (Stream){.is_blocking = true};
  if ((uintptr_t)handle == STREAM_PER_THREAD) {
    if (!of_thread.number) of_thread.number = ++stream_count;
    return of_thread;
  }
  if (!find(&streams, handle)) stream_order_create_stream(handle, true);
  return *(Stream *)find(&streams, handle);
}

/* Appends work that also waits for `awaited`. */
static Stamp enqueue_after(void *handle, const Clock *awaited) {
  Stream stream = find_stream(handle);
  unsigned index = stream.number ? 1 + stream.number % (CLOCKS - 1) : 0;
  Clock *clock = &clocks[index];
  join(clock, awaited);
  join(clock, &host);
  if (stream.is_blocking) join(clock, stream.number ? &clocks[0] : &blocking_streams);
  clock->times[index]++;
  if (stream.is_blocking) join(&blocking_streams, clock);
  return (Stamp){index, clock->times[index], stream.number};
}

Stamp stream_order_enqueue(void *stream) { return enqueue_after(stream, &host); }

/* All that comes before the present end of a stream. */
static const Clock *end_of(void *stream) { return &clocks[stream_order_enqueue(stream).clock]; }

bool stream_order_precedes(Stamp earlier, Stamp latest) {
  return clocks[latest.clock].times[earlier.clock] >= earlier.time;
}

void stream_order_record(void *event, void *stream) {
  Event *known = find(&events, event);
  const Clock *end = end_of(stream);
  if (known) known->clock = *end;
}

bool stream_order_wait(void *stream, void *event) {
  const Event *known = find(&events, event);
  if (known) enqueue_after(stream, &known->clock);
  return known;
}

void stream_order_finish_stream(void *stream) { join(&host, end_of(stream)); }

void stream_order_finish_event(void *event) {
  const Event *known = find(&events, event);
  if (known)
    join(&host, &known->clock);
  else
    stream_order_finish_all();
}

void stream_order_finish_all(void) {
  for (unsigned i = 0; i < CLOCKS; i++) host.times[i] = clocks[i].times[i];
}

void stream_order_allocate(void *stream) { enqueue_after(stream, &frees); }
void stream_order_free(void *stream) { join(&frees, end_of(stream)); }
