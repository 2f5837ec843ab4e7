/* One run of the host's compiler or linker.
 *
 * A build can go wrong in two ways, here and in the modules that use this one. If the compiler
 * rejects the code or takes too long, the code is *unsupported*, and a text says why. If the
 * compiler is killed, or memory or disk runs out, that says nothing of the code and is a GError. */
#pragma once

#include <gio/gio.h>

typedef struct {
  const char *folder; /* the working and temporary folder */
  GCancellable *cancellable;
  char *unsupported; /* set if the code is unsupported; the caller frees it */
} BuildStep;

/* A new command line that begins with `program` and `flags`. */
GStrvBuilder *build_command_new(const char *program, const char *const *flags);

/* Runs `command`, and empties it. Returns FALSE with either `error` or `unsupported` set. */
gboolean build_step_run(BuildStep *self, GStrvBuilder *command, GError **error);

/* build_step_run() with a few retries after an error, for what is built once and needed by every
 * run. */
gboolean build_step_run_retrying(BuildStep *self, GStrvBuilder *command, GError **error);
