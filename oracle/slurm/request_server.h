/* The request server: a worker's main loop, which answers the head over standard input and
 * output. */
#pragma once

#include "oracle/slurm/message.h"

#include <gio/gio.h>

/* Returns a MESSAGE_ANSWER, or NULL with an error. Each request runs in a thread of its own. */
typedef Message *RequestHandler(const Message *request, gpointer data, GCancellable *cancellable,
                                GError **error);

/* How many CPUs Slurm gave this process. */
guint request_server_slots(void);

/* Answers requests until the head goes away or `stopping` is cancelled; after that no answer is
 * sent. Meanwhile, what the process prints reaches the head as stray text. */
void request_server_run(RequestHandler *handler, gpointer data, GCancellable *stopping);
