/* The host's C++ compiler and all that is built with it once: the server, and the shim precompiled
 * for each set of flags. Thread-safe.
 *
 * A `refusal` says why the compiler cannot do what was asked, which is no failure of ours. */
#pragma once

#include "base/scratch.h"
#include "grammar/unit.h"

#include <gio/gio.h>

typedef struct Host Host;

/* Returns at once, and goes on in the background. Borrows `scratch`. */
Host *host_new(const Scratch *scratch);
void host_free(Host *self);

/* Waits until the compiler is chosen. Returns a borrowed refusal if there is none, else NULL. */
const char *host_await_compiler(Host *self);

gboolean host_is_clang(const Host *self);

/* Waits for the server to be built. Returns a borrowed refusal if it could not be, else NULL. */
const char *host_await_server(Host *self);

/* Whether the machine spoiled what those two waited for, in which case a refusal of theirs says
 * nothing. Then it sets `error`. */
gboolean host_had_mishap(Host *self, GError **error);

/* Borrowed, and known from the start. */
const char *host_server_path(const Host *self);

typedef struct {
  const char *const *flags;
  guint arch;
  gboolean guards;
  const char *folder; /* where the sources are written and the compiler runs */
  GCancellable *cancellable;
  char *refusal; /* set by the calls below, and the caller's to free */
} Build;

/* Preprocesses the sources into one (see expand.h) and parses that. NULL with an error or a
 * refusal. */
Unit *host_expand(Host *self, Build *build, const GPtrArray *sources, GError **error);

/* Builds the sources into a shared library and returns its path. NULL with an error or a refusal.
 */
char *host_compile(Host *self, Build *build, const GPtrArray *sources, GError **error);
