/* The GPU: the first that the driver shows, and for many runs all others of its model. A launch
 * takes a fraction of a millisecond in a context that has the card to itself, so all threads share
 * one worker process for each card, and take turns. Thread-safe. */
#pragma once

#include "oracle/sides/module.h"
#include "oracle/sides/outcome.h"

#include <gio/gio.h>

typedef struct Device Device;

/* Starts a worker and returns at once. `program` is cureduce itself. */
Device *device_new(const char *program);
void device_free(Device *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_free)

/* Waits for the worker. `arch` receives the compute capability, as 90, and `text` the device's
 * name. If this machine has no device they receive 0 and the reason. Fails if it has one that is
 * unusable. */
gboolean device_identify(Device *self, guint *arch, char **text, GError **error);

/* The name of the first GPU, or "none", found without taking up that GPU. */
char *device_look_up_model(const char *program, GError **error);

/* Starts the other cards, and a spare worker for each, which is worth it only before many runs. */
void device_prepare_spare(Device *self);

/* A fault or a hang is a finding, and a launch that the driver refuses is `unsupported`. Fails
 * with ERROR_MACHINERY if every card is busy, out of memory or gone. */
Outcome *device_run(Device *self, const Module *module, const Launch *launch, double timeout,
                    GCancellable *cancellable, GError **error);
