#include "oracle/sides/gpu/device_process.h"

#include "base/error.h"
#include "base/process.h"

enum { START_SECONDS = 120 };

struct DeviceProcess {
  const char *program;
  int ordinal;
  Child *worker, *spare;
  gboolean ready; /* the worker has its context, so a kernel's time limit need not cover that */
};

static Child *start_worker(const DeviceProcess *self, GError **error) {
  g_autofree char *choice = g_strdup_printf(DEVICE_ORDINAL "=%d", self->ordinal);
  return child_start(&(Command){.argv = (const char *[]){self->program, "worker", "device", NULL},
                                .environment = (const char *[]){choice, NULL}},
                     error);
}

DeviceProcess *device_process_new(const char *program, int ordinal) {
  DeviceProcess *self = g_new(DeviceProcess, 1);
  *self = (DeviceProcess){program, .ordinal = ordinal};
  self->worker = start_worker(self, NULL);
  return self;
}

void device_process_free(DeviceProcess *self) {
  g_clear_pointer(&self->worker, child_free);
  g_clear_pointer(&self->spare, child_free);
  g_free(self);
}

void device_process_prepare_spare(DeviceProcess *self) {
  if (!self->spare) self->spare = start_worker(self, NULL);
}

static void replace_worker(DeviceProcess *self) {
  g_clear_pointer(&self->worker, child_free);
  self->ready = FALSE;
  self->worker = g_steal_pointer(&self->spare);
  if (self->worker) device_process_prepare_spare(self);
}

static DeviceStatus status_of(GVariant *answer) {
  DeviceStatus status;
  g_variant_get_child(answer, 0, "u", &status);
  return status;
}

static const char *text_of(GVariant *answer) {
  const char *text;
  g_variant_get_child(answer, 1, "&s", &text);
  return text;
}

static GVariant *timeout_answer(double timeout) {
  g_autofree char *cause = g_strdup_printf("within %g s", timeout);
  return g_variant_new(DEVICE_ANSWER, DEVICE_LATE, cause, 0, NULL);
}

/* Sends one message, and returns the answer. A worker that is of no more use afterwards is
 * replaced. */
static GVariant *call_worker(DeviceProcess *self, GBytes *request, double timeout,
                             GCancellable *cancellable, GError **error) {
  if (!self->worker && !(self->worker = start_worker(self, error))) return NULL;
  g_autoptr(GError) failure = NULL;
  g_autoptr(GBytes) bytes = child_call(self->worker, request, timeout, cancellable, &failure);
  if (!bytes && !g_error_matches(failure, CUREDUCE_ERROR, ERROR_TIMEOUT)) {
    replace_worker(self);
    if (g_cancellable_set_error_if_cancelled(cancellable, error)) return NULL;
    return FAIL_NULL(error, ERROR_MACHINERY, "its worker is lost: %s", failure->message);
  }
  g_autoptr(GVariant) answer = g_variant_ref_sink(
      bytes ? g_variant_new_from_bytes(G_VARIANT_TYPE(DEVICE_ANSWER), bytes, FALSE)
            : timeout_answer(timeout));
  DeviceStatus status = status_of(answer);
  if (status != DEVICE_RAN && status != DEVICE_REFUSED) replace_worker(self);
  if (status == DEVICE_BROKEN) return FAIL_NULL(error, ERROR_MACHINERY, "%s", text_of(answer));
  return g_steal_pointer(&answer);
}

static GVariant *ask_question(DeviceProcess *self, DeviceQuestion question, double timeout,
                              GCancellable *cancellable, GError **error) {
  g_autoptr(GBytes) message = g_bytes_new(&(guint8){question}, 1);
  g_autoptr(GVariant) answer = call_worker(self, message, timeout, cancellable, error);
  if (!answer) return NULL;
  DeviceStatus status = status_of(answer);
  if (status == DEVICE_RAN || (status == DEVICE_ABSENT && question == DEVICE_IDENTIFY))
    return g_steal_pointer(&answer);
  return FAIL_NULL(error, ERROR_MACHINERY, "%s%s",
                   status == DEVICE_LATE ? "it is so busy that it does not answer " : "",
                   text_of(answer));
}

GVariant *device_process_identify(DeviceProcess *self, GError **error) {
  return ask_question(self, DEVICE_IDENTIFY, START_SECONDS, NULL, error);
}

/* Waits for the worker's context, and checks the GPU's model: when a GPU drops out, the ordinals of
 * those after it shift. */
static gboolean prepare(DeviceProcess *self, const char *model, GCancellable *cancellable,
                        GError **error) {
  if (self->ready) return TRUE;
  g_autoptr(GVariant) answer =
      ask_question(self, DEVICE_PREPARE, START_SECONDS, cancellable, error);
  if (!answer) return FALSE;
  if ((self->ready = g_str_equal(text_of(answer), model))) return TRUE;
  replace_worker(self);
  return FAIL(error, ERROR_MACHINERY, "it was %s, and now is %s", model, text_of(answer));
}

static gboolean is_healthy(DeviceProcess *self, const char *model, double timeout,
                           GCancellable *cancellable, GError **error) {
  if (!prepare(self, model, cancellable, error)) return FALSE;
  g_autoptr(GVariant) answer = ask_question(self, DEVICE_PROBE, timeout / 2, cancellable, error);
  return answer != NULL;
}

/* A GPU that drops off the bus reports a fault too, and one that other programs keep busy looks
 * like an endless kernel. So a fault or a timeout counts only if a fresh worker then finds the GPU
 * healthy. Since those programs may just have finished, a run must also time out twice. */
GVariant *device_process_run(DeviceProcess *self, const char *model, GBytes *request,
                             double timeout, GCancellable *cancellable, GError **error) {
  if (!prepare(self, model, cancellable, error)) return NULL;
  g_autoptr(GVariant) answer = call_worker(self, request, timeout, cancellable, error);
  if (answer && status_of(answer) == DEVICE_LATE) {
    if (!is_healthy(self, model, timeout, cancellable, error)) return NULL;
    g_variant_unref(answer);
    answer = call_worker(self, request, timeout, cancellable, error);
  }
  if (answer && status_of(answer) == DEVICE_FAULTED &&
      !is_healthy(self, model, START_SECONDS, cancellable, error))
    return NULL;
  return g_steal_pointer(&answer);
}
