/* One GPU, and the worker process that holds its context. A second worker can stand by for when a
 * fault or a hang takes the first. For one thread at a time. */
#pragma once

#include "oracle/sides/gpu/device_worker.h"

#include <gio/gio.h>

typedef struct DeviceProcess DeviceProcess;

/* Starts a worker and returns at once. Borrows `program`, which is cureduce itself. With a negative
 * `ordinal` the worker makes no context, and can only identify. */
DeviceProcess *device_process_new(const char *program, int ordinal);
void device_process_free(DeviceProcess *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceProcess, device_process_free)

void device_process_prepare_spare(DeviceProcess *self);

/* A DEVICE_ANSWER of DEVICE_RAN or DEVICE_ABSENT. */
GVariant *device_process_identify(DeviceProcess *self, GError **error);

/* The DEVICE_ANSWER to a DEVICE_REQUEST, which only a GPU of `model` may run. Whatever is not the
 * launch's own doing is an error, after which the next run has a fresh worker. */
GVariant *device_process_run(DeviceProcess *self, const char *model, GBytes *request,
                             double timeout, GCancellable *cancellable, GError **error);
