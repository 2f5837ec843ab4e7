/* The fork servers that run kernels. Builds their program from embedded/server/ with the host
 * compiler, and keeps the idle processes. Thread-safe. */
#pragma once

#include "oracle/sides/cpu/host_compiler.h"

typedef struct ServerPool ServerPool;

/* Returns at once, and builds in the background until that is done or `closing` is cancelled.
 * Borrows all three. */
ServerPool *server_pool_new(HostCompiler *compiler, const Scratch *scratch, GCancellable *closing);
void server_pool_free(ServerPool *self);

/* Waits for the build, and has a server answer `request` (see exchange.h). `timeout` is that of one
 * run of the kernel, or 0. Returns NULL with an error, or with `unsupported` saying why the server
 * cannot be built. */
GBytes *server_pool_call(ServerPool *self, GBytes *request, double timeout, char **unsupported,
                         GCancellable *cancellable, GError **error);
