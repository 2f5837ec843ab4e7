/* The order of a process's work on the device, kept as a vector clock for each stream and event.
 * Where this model is inexact it has more order than CUDA promises, never less. So the host counts
 * as one thread, since its own locks cannot be seen, and all contexts share one default stream.
 *
 * Streams and events are the driver's handles. Callers must hold a lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The place of one piece of work in the order. */
typedef struct {
  unsigned clock; /* the index of its stream's clock */
  uint64_t time;
  unsigned stream; /* 0 for the legacy default stream; the others are numbered as they appear */
} Stamp;

void stream_order_create_stream(void *stream, bool is_blocking);
void stream_order_create_event(void *event);
void stream_order_destroy_event(void *event);

/* Appends work to a stream. */
Stamp stream_order_enqueue(void *stream);

/* Whether `earlier` must end before `latest`, the last work that was enqueued, can start. */
bool stream_order_precedes(Stamp earlier, Stamp latest);

void stream_order_record(void *event, void *stream);

/* Makes a stream wait for an event. Returns false if the event's origin is not known. */
bool stream_order_wait(void *stream, void *event);

/* Each notes that the host knows some work to have ended: that in a stream, that before an event,
 * or all. */
void stream_order_finish_stream(void *stream);
void stream_order_finish_event(void *event);
void stream_order_finish_all(void);

/* Makes a stream wait for the stream-ordered frees so far, as an allocation that reuses their
 * memory does. */
void stream_order_allocate(void *stream);
void stream_order_free(void *stream);
