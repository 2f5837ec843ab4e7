#include "oracle/slurm/worker_connection.h"

#include "base/error.h"

/* Silence is counted in pings, not by the clock, which also runs while we are suspended. */
enum { PINGS = 6, QUOTED_LINES = 6 };

static void show_stray(const WorkerConnection *self) {
  g_autofree char *text =
      self->settings.shows_output ? channel_take_stray(self->srun.channel) : NULL;
  if (text) g_printerr("%s", text);
}

/* Waits for a message for `seconds`, in `count` intervals. After each, it pings a worker that has
 * said hello. */
static Message *receive_with_pings(WorkerConnection *self, double seconds, guint count,
                                   GError **error) {
  for (guint interval = 1;; interval++) {
    g_autoptr(GError) failure = NULL;
    Message *message =
        channel_receive(self->srun.channel, seconds / count, self->settings.ending, &failure);
    gboolean silent = g_error_matches(failure, CUREDUCE_ERROR, ERROR_TIMEOUT);
    if (message || silent) show_stray(self);
    if (message) return message;
    if (!silent) return g_propagate_error(error, g_steal_pointer(&failure)), NULL;
    if (interval == count)
      return FAIL_NULL(error, ERROR_TIMEOUT,
                       self->node ? "it has been silent for %g s" : "it did not start within %g s",
                       seconds);
    if (self->node) channel_send(self->srun.channel, message_new(MESSAGE_PING, NULL));
  }
}

gboolean worker_connection_start(WorkerConnection *self, const WorkerConnectionSettings *settings,
                                 GError **error) {
  *self = (WorkerConnection){.settings = *settings};
  if (!srun_start(&self->srun, settings->plan, settings->program, error)) return FALSE;
  g_autoptr(Message) hello = receive_with_pings(
      self, settings->start_seconds, MAX(1, (guint)(settings->start_seconds / 2)), error);
  if (!hello) return FALSE;
  g_autoptr(GVariant) body = message_body(hello, MESSAGE_HELLO_BODY);
  const char *build_id;
  g_variant_get(body, "(&ssu)", &build_id, &self->node, &self->slots);
  return (hello->kind == MESSAGE_HELLO && self->slots &&
          g_str_equal(build_id, settings->build_id)) ||
         FAIL(error, ERROR_INPUT, "its cureduce is version %s, and this one is %s", build_id,
              settings->build_id);
}

Message *worker_connection_receive(WorkerConnection *self, GError **error) {
  for (;;) {
    g_autoptr(Message) message =
        receive_with_pings(self, self->settings.silent_seconds, PINGS, error);
    if (message && message->kind != MESSAGE_ANSWER && message->kind != MESSAGE_FAILURE) continue;
    self->settings.shows_output = FALSE;
    return g_steal_pointer(&message);
  }
}

static const char *last_lines(char *text) {
  const char *start = g_strchomp(text) + strlen(text);
  for (guint lines = 0; start > text && (start[-1] != '\n' || ++lines < QUOTED_LINES);) start--;
  return start;
}

void worker_connection_end(WorkerConnection *self, GError **cause) {
  gboolean ended = g_error_matches(*cause, CUREDUCE_ERROR, ERROR_DIED);
  int status = 0;
  g_autofree char *text =
      self->srun.channel ? srun_end(&self->srun, self->node || ended, &status) : NULL;
  if (ended && text) {
    gboolean refused = !self->node && !srun_was_cancelled(status, text);
    const char *said = last_lines(text);
    g_clear_error(cause);
    g_set_error(cause, CUREDUCE_ERROR, refused ? ERROR_INPUT : ERROR_DIED,
                "srun ended with status %d%s%s", status, *said ? ":\n" : "", said);
  }
  if (self->node)
    g_prefix_error(cause, "the worker on %s: ", self->node);
  else
    g_prefix_error(cause, "no worker came through --slurm: ");
  g_clear_pointer(&self->node, g_free);
}
