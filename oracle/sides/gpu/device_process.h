/* One GPU, and the worker process that holds its context. A spare worker can stand by, to replace
 * the first after a fault or a hang. For one thread at a time. */
#pragma once

#include "oracle/sides/gpu/device_worker.h"

#include <gio/gio.h>

typedef struct DeviceProcess DeviceProcess;

/* Starts a worker and returns at once. Borrows `program`, which is cureduce itself. With a negative
 * `ordinal` the worker makes no context, and can only identify. */
DeviceProcess *device_process_new(const char *program, int ordinal);
void device_process_free(DeviceProcess *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceProcess, device_process_free)

/* Starts the spare worker, unless there is one. */
void device_process_prepare_spare(DeviceProcess *self);

/* Asks what the GPU is. Returns a DEVICE_ANSWER whose status is DEVICE_RAN or DEVICE_ABSENT. */
GVariant *device_process_identify(DeviceProcess *self, GError **error);

/* Runs a DEVICE_REQUEST, if the GPU is still of `model`, and returns the DEVICE_ANSWER. A failure
 * that the launch did not cause is an error, after which the next run has a fresh worker. */
GVariant *device_process_run(DeviceProcess *self, const char *model, GBytes *request,
                             double timeout, GCancellable *cancellable, GError **error);
