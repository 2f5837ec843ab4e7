/* The wire format: messages as text, for one direction of a stream that others write to as well.
 * Slurm forwards lines of up to 1,024 bytes, and prologs and banners put their own lines in
 * between. So a message is short lines of base64, each behind a marker, and then a line with its
 * checksum; all other text is stray. Of each part, only what differs from the last part at the same
 * index is sent. */
#pragma once

#include "oracle/slurm/message.h"

typedef enum { WIRE_TO_WORKER, WIRE_TO_HEAD } WireDirection;

typedef struct Wire Wire;

/* One end of a stream. It is used either for writing or for reading. */
Wire *wire_new(WireDirection direction);
void wire_free(Wire *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire, wire_free)

/* Appends a message to `text`. */
void wire_write(Wire *self, const Message *message, GString *text);

/* Reads the next bytes of the stream, and adds the messages and the stray text that they complete.
 * Fails if a message is damaged, after which the wire cannot be used again. */
gboolean wire_read(Wire *self, const char *bytes, gsize size, GQueue *messages, GString *stray,
                   GError **error);

/* How many lines of messages have been read. */
guint64 wire_lines(const Wire *self);
