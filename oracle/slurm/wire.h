/* Messages as text, for one direction of a stream that others write to as well. Slurm forwards
 * lines of up to 1,024 bytes, and prologs and banners put theirs in between. So a message is short
 * lines of base64 behind a marker, and then a line with its checksum; all other text is stray. Of
 * each part, only what differs from the same part of the messages before is sent. */
#pragma once

#include "oracle/slurm/message.h"

typedef enum { WIRE_TO_WORKER, WIRE_TO_HEAD } WireDirection;

typedef struct Wire Wire;

/* One end: it is either written or read. */
Wire *wire_new(WireDirection direction);
void wire_free(Wire *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Wire, wire_free)

void wire_write(Wire *self, const Message *message, GString *text);

/* Takes the next bytes of the stream, and adds what they complete to `messages` and `stray`. Fails
 * if a message is damaged, after which the wire is of no more use. */
gboolean wire_read(Wire *self, const char *bytes, gsize size, GQueue *messages, GString *stray,
                   GError **error);

/* How many lines of messages have been read. */
guint64 wire_lines(const Wire *self);
