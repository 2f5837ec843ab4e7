/* One GPU, and the worker process that holds its context. A second worker can stand by for when a
 * fault or a hang takes the first. For one thread at a time. */
#pragma once

#include "oracle/gpu/device_worker.h"

#include <gio/gio.h>

typedef struct Card Card;

/* Starts a worker and returns at once. Borrows `program`, which is cureduce itself. With a negative
 * `ordinal` the worker makes no context, and can only identify. */
Card *card_new(const char *program, int ordinal);
void card_free(Card *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Card, card_free)

void card_prepare_spare(Card *self);

/* A DEVICE_ANSWER of DEVICE_RAN or DEVICE_ABSENT. */
GVariant *card_identify(Card *self, GError **error);

/* The DEVICE_ANSWER to a DEVICE_REQUEST, which only a GPU of `model` may run. Whatever is not the
 * launch's own doing is an error, after which the next run has a fresh worker. */
GVariant *card_run(Card *self, const char *model, GBytes *request, double timeout,
                   GCancellable *cancellable, GError **error);
