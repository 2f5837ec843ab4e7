#include "oracle/slurm/channel.h"

#include "base/error.h"
#include "base/wait.h"

#include <errno.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { KEPT_STRAY = 8 << 10, READ_SIZE = 64 << 10 };

/* The longest wait of a channel for which no WAKE descriptor was left. */
enum { UNWOKEN_MILLISECONDS = 100 };

/* The descriptors that a channel waits for. WAKE is readable after channel_send(). */
enum { INPUT, LOG, OUTPUT, WAKE, END_COUNT };

struct Channel {
  struct pollfd ends[END_COUNT];
  Wire *reading, *writing;
  GAsyncQueue *outbox;
  GString *unsent;
  gsize sent; /* of `unsent` */
  GQueue inbox;
  GString *stray;
};

Channel *channel_new(WireDirection sending, int input, int output, int log) {
  Channel self = {
      {[INPUT] = {input, POLLIN, 0},
       [LOG] = {log, POLLIN, 0},
       [OUTPUT] = {output, 0, 0},
       [WAKE] = {eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), POLLIN, 0}},
      wire_new(sending == WIRE_TO_HEAD ? WIRE_TO_WORKER : WIRE_TO_HEAD),
      wire_new(sending),
      g_async_queue_new_full((GDestroyNotify)message_free),
      g_string_new(NULL),
      .stray = g_string_new(NULL),
  };
  return g_memdup2(&self, sizeof self);
}

static void close_end(Channel *self, guint end) {
  if (self->ends[end].fd >= 0) close(self->ends[end].fd);
  self->ends[end].fd = -1;
}

void channel_free(Channel *self) {
  for (guint end = 0; end < END_COUNT; end++) close_end(self, end);
  wire_free(self->reading);
  wire_free(self->writing);
  g_async_queue_unref(self->outbox);
  g_queue_clear_full(&self->inbox, (GDestroyNotify)message_free);
  g_string_free(self->unsent, TRUE);
  g_string_free(self->stray, TRUE);
  g_free(self);
}

void channel_send(Channel *self, Message *message) {
  g_async_queue_push(self->outbox, message);
  eventfd_write(self->ends[WAKE].fd, 1);
}

char *channel_take_stray(Channel *self) {
  char *text = g_utf8_make_valid(self->stray->str, self->stray->len);
  g_string_truncate(self->stray, 0);
  return text;
}

static void fill_unsent(Channel *self) {
  Message *message = self->sent == self->unsent->len ? g_async_queue_try_pop(self->outbox) : NULL;
  if (!message) return;
  g_string_free(self->unsent, TRUE);
  self->unsent = g_string_new(NULL);
  self->sent = 0;
  wire_write(self->writing, message, self->unsent);
  message_free(message);
}

/* Writes whole lines, at most PIPE_BUF bytes. A pipe with room takes that much at once, so the
 * write does not block, and no other writer can split a line. */
static void write_lines(Channel *self) {
  const char *start = self->unsent->str + self->sent;
  const char *last = memrchr(start, '\n', MIN(self->unsent->len - self->sent, PIPE_BUF));
  ssize_t count = last ? write(self->ends[OUTPUT].fd, start, last + 1 - start) : -1;
  if (count > 0)
    self->sent += count;
  else if (!last || (errno != EINTR && errno != EAGAIN))
    close_end(self, OUTPUT);
}

static gboolean read_end(Channel *self, guint end, GError **error) {
  char buffer[READ_SIZE];
  ssize_t count = read(self->ends[end].fd, buffer, sizeof buffer);
  gboolean ok = TRUE;
  if (count > 0 && end == LOG)
    g_string_append_len(self->stray, buffer, count);
  else if (count > 0)
    ok = wire_read(self->reading, buffer, count, &self->inbox, self->stray, error);
  else if (!count || (errno != EINTR && errno != EAGAIN))
    close_end(self, end);
  if (self->stray->len > KEPT_STRAY) g_string_erase(self->stray, 0, self->stray->len - KEPT_STRAY);
  return ok;
}

/* Waits until a descriptor is ready or `deadline` has come, and serves those that are ready. */
static gboolean pump(Channel *self, gint64 deadline, GCancellable *cancellable, GError **error) {
  fill_unsent(self);
  self->ends[OUTPUT].events = self->sent < self->unsent->len ? POLLOUT : 0;
  gint64 milliseconds = (deadline - g_get_monotonic_time()) / 1000 + 1;
  gint64 longest = self->ends[WAKE].fd < 0 ? UNWOKEN_MILLISECONDS : INT_MAX;
  gboolean ready = wait_for_descriptors(self->ends, END_COUNT, (int)CLAMP(milliseconds, 0, longest),
                                        cancellable);
  if (g_cancellable_set_error_if_cancelled(cancellable, error)) return FALSE;
  if (!ready) return TRUE;
  if (self->ends[WAKE].revents) eventfd_read(self->ends[WAKE].fd, &(eventfd_t){0});
  if (self->ends[OUTPUT].revents) write_lines(self);
  if (self->ends[LOG].revents) read_end(self, LOG, NULL);
  return !self->ends[INPUT].revents || read_end(self, INPUT, error);
}

static gint64 time_after(double seconds) {
  return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

/* The other end counts as alive when a line of a message arrives, or when a long message of ours
 * makes progress. A short one proves nothing, since the pipes on the way hold it whether or not
 * anyone reads. */
Message *channel_receive(Channel *self, double seconds, GCancellable *cancellable, GError **error) {
  for (gint64 deadline = time_after(seconds); g_queue_is_empty(&self->inbox);) {
    if (self->ends[INPUT].fd < 0) return FAIL_NULL(error, ERROR_DIED, "it has ended");
    if (g_get_monotonic_time() > deadline) return FAIL_NULL(error, ERROR_TIMEOUT, "it is silent");
    guint64 lines = wire_lines(self->reading);
    gsize sent = self->sent;
    if (!pump(self, deadline, cancellable, error)) return NULL;
    if (wire_lines(self->reading) > lines || self->sent > MAX(sent, READ_SIZE))
      deadline = time_after(seconds);
  }
  return g_queue_pop_head(&self->inbox);
}

void channel_hang_up(Channel *self, double seconds) {
  close_end(self, OUTPUT);
  for (gint64 deadline = time_after(seconds);
       (self->ends[INPUT].fd >= 0 || self->ends[LOG].fd >= 0) && g_get_monotonic_time() < deadline;)
    pump(self, deadline, NULL, NULL);
}
