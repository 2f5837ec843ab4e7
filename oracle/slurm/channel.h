/* Messages over a pair of pipes. Any thread may send; they travel while one thread receives. */
#pragma once

#include "oracle/slurm/wire.h"

#include <gio/gio.h>

typedef struct Channel Channel;

/* Takes the descriptors. `log` is one more to read, which has only stray text; or -1. */
Channel *channel_new(WireDirection sending, int input, int output, int log);
void channel_free(Channel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_free)

/* Takes the message, and never waits. */
void channel_send(Channel *self, Message *message);

/* The next message. Fails with ERROR_TIMEOUT if the other end shows no life for that many seconds;
 * after any other error, the channel is of no more use. Nothing is sent once it is cancelled. */
Message *channel_receive(Channel *self, double seconds, GCancellable *cancellable, GError **error);

/* The stray text since the last call; of a flood, its end. */
char *channel_take_stray(Channel *self);

/* Closes the output, and reads stray text until the other end has gone, for at most `seconds`. */
void channel_hang_up(Channel *self, double seconds);
