/* Waiting, for descriptors or for a time, in a way that a GCancellable ends at once. Everywhere
 * here, `cancellable` may be NULL. */
#pragma once

#include <gio/gio.h>
#include <poll.h>

/* Like poll(), with a negative time for no limit. Returns whether any of the descriptors is ready.
 * FALSE means that the time is up, the wait is cancelled, or it ended early, as by a signal. */
gboolean wait_for_descriptors(struct pollfd *events, guint count, int milliseconds,
                              GCancellable *cancellable);

/* Returns when g_get_monotonic_time() reaches `end`, or the wait is cancelled. */
void wait_until(gint64 end, GCancellable *cancellable);
