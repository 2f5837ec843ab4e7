/* The GPU that runs launches: the first that the driver shows and, after device_prepare_spare(),
 * all others of its model. A launch takes a fraction of a millisecond in a context that has the GPU
 * to itself, so all threads share one worker process for each GPU, and take turns. Thread-safe. */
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

/* The name of the first GPU, or "none". It makes no context on that GPU. */
char *device_look_up_model(const char *program, GError **error);

/* Starts workers for the other GPUs of this model, and a spare worker for each GPU. That is worth
 * it only before many runs. */
void device_prepare_spare(Device *self);

/* Runs a launch of a module's cubin. A fault or a hang is a finding, and a launch that the driver
 * refuses is `unsupported`. Fails with ERROR_MACHINERY if every GPU is busy, out of memory or
 * gone. */
Outcome *device_run(Device *self, const Module *module, const Launch *launch, double timeout,
                    GCancellable *cancellable, GError **error);
