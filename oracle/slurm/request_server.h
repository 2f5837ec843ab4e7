/* A worker's end of the conversation with the head, over its standard input and output. */
#pragma once

#include "oracle/slurm/message.h"

#include <gio/gio.h>

/* Returns a MESSAGE_ANSWER. Each request has a thread of its own. */
typedef Message *RequestHandler(const Message *request, gpointer data, GCancellable *cancellable,
                                GError **error);

/* The CPUs that Slurm gave this process. */
guint request_server_slots(void);

/* Answers until the head goes away or `stopping` is cancelled, from when on no answer is sent.
 * Meanwhile, what the process prints reaches the head as stray text. */
void request_server_run(RequestHandler *handler, gpointer data, GCancellable *stopping);
