/* A channel: messages between the head of a run and one worker, over a pair of pipes. Any thread
 * may send, but messages move only while one thread is in channel_receive(). *Stray* text is
 * whatever else arrives, such as what srun or a prolog prints. */
#pragma once

#include "oracle/slurm/wire.h"

#include <gio/gio.h>

typedef struct Channel Channel;

/* Takes ownership of the descriptors. `log` is one more to read, which has only stray text; or
 * -1. */
Channel *channel_new(WireDirection sending, int input, int output, int log);
void channel_free(Channel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

/* Queues a message, and takes ownership of it. Never waits. */
void channel_send(Channel *self, Message *message);

/* Waits for the next message. Fails with ERROR_TIMEOUT if the other end is silent for that many
 * seconds; after any other error, the channel cannot be used again. Once `cancellable` is
 * cancelled, nothing more is sent. */
Message *channel_receive(Channel *self, double seconds, GCancellable *cancellable, GError **error);

/* The stray text since the last call; at most its last 8 KiB. */
char *channel_take_stray(Channel *self);

/* Closes the output, and reads stray text until the other end has gone, for at most `seconds`. */
void channel_hang_up(Channel *self, double seconds);
