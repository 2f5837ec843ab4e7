#include "oracle/bounds.h"

void bounds_free(Bounds *self) {
  for (guint i = 0; i < self->buffers->len; i++) {
    const BufferBounds *buffer = &g_array_index(self->buffers, BufferBounds, i);
    g_free(buffer->ends[0]);
    g_free(buffer->ends[1]);
    g_free(buffer->freedoms);
  }
  g_array_unref(self->buffers);
  g_ptr_array_unref(self->memory);
  for (guint i = 0; i < FREEDOM_COUNT; i++) g_free(self->origins[i]);
  g_free(self);
}
