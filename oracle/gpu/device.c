#include "oracle/gpu/device.h"

#include "grammar/error.h"
#include "oracle/gpu/device_worker.h"
#include "oracle/process.h"

enum { START_SECONDS = 120, TRIES = 3 };

struct Device {
  char *program;
  GMutex lock;
  Child *worker, *spare;
  gboolean worker_ready; /* it has answered, so a kernel's time limit need not cover its start */
};

static Child *start_worker(const Device *self, GError **error) {
  return child_start(&(Command){.argv = (const char *[]){self->program, "worker", "device", NULL}},
                     error);
}

Device *device_new(const char *program) {
  Device *self = g_new0(Device, 1);
  self->program = g_strdup(program);
  g_mutex_init(&self->lock);
  self->worker = start_worker(self, NULL);
  return self;
}

void device_free(Device *self) {
  g_clear_pointer(&self->worker, child_free);
  g_clear_pointer(&self->spare, child_free);
  g_mutex_clear(&self->lock);
  g_free(self->program);
  g_free(self);
}

void device_prepare_spare(Device *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (!self->spare) self->spare = start_worker(self, NULL);
}

static void replace_worker(Device *self) {
  g_clear_pointer(&self->worker, child_free);
  self->worker_ready = FALSE;
  self->worker = g_steal_pointer(&self->spare);
  if (self->worker) self->spare = start_worker(self, NULL);
}

/* One exchange, with the lock held. A worker that is of no more use afterwards is replaced. */
static GVariant *ask(Device *self, GBytes *request, double timeout, GCancellable *cancellable,
                     DeviceStatus *status, GError **error) {
  *status = DEVICE_BROKEN;
  if (!self->worker && !(self->worker = start_worker(self, error))) return NULL;
  g_autoptr(GBytes) bytes = child_call(self->worker, request, timeout, cancellable, error);
  GVariant *answer = NULL;
  if (bytes) {
    answer =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(DEVICE_ANSWER), bytes, FALSE));
    g_variant_get_child(answer, 0, "u", status);
  }
  self->worker_ready |= g_bytes_get_size(request) != DEVICE_IDENTIFY;
  if (*status != DEVICE_RAN && *status != DEVICE_REFUSED) replace_worker(self);
  return answer;
}

static GVariant *greet(Device *self, gsize question, GCancellable *cancellable,
                       DeviceStatus *status, GError **error) {
  g_autoptr(GBytes) message = g_bytes_new("", question);
  return ask(self, message, START_SECONDS, cancellable, status, error);
}

static gboolean fail_with_cause(GVariant *answer, const GError *failure, GError **error) {
  const char *cause = failure ? failure->message : "";
  if (answer) g_variant_get_child(answer, 1, "&s", &cause);
  return FAIL(error, ERROR_MACHINERY, "the GPU cannot be used: %s", cause);
}

gboolean device_identify(Device *self, guint *arch, char **text, GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_autoptr(GError) failure = NULL;
  DeviceStatus status;
  g_autoptr(GVariant) answer = greet(self, DEVICE_IDENTIFY, NULL, &status, &failure);
  if (status == DEVICE_BROKEN) return fail_with_cause(answer, failure, error);
  g_variant_get(answer, DEVICE_ANSWER, NULL, text, arch, NULL);
  return TRUE;
}

static GVariant *data_variant(const Data *data) {
  return g_variant_new("(@ay@a(ttx))",
                       g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, data->bytes, TRUE),
                       g_variant_new_fixed_array(G_VARIANT_TYPE("(ttx)"), data->pointers->data,
                                                 data->pointers->len, sizeof(Pointer)));
}

static const char *symbol_of(const Module *module, const char *name) {
  const char *symbol = g_hash_table_lookup(module->symbols, name);
  return symbol ? symbol : "";
}

static GBytes *make_request(const Module *module, const Launch *launch) {
  GVariantBuilder arguments = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" DEVICE_DATA));
  for (guint i = 0; i < launch->arguments->len; i++)
    g_variant_builder_add_value(&arguments,
                                data_variant(&g_array_index(launch->arguments, Data, i)));
  GVariantBuilder allocations = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(s" DEVICE_DATA ")"));
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Allocation *allocation = &g_array_index(launch->allocations, Allocation, i);
    g_variant_builder_add(&allocations, "(s@" DEVICE_DATA ")",
                          allocation->variable ? symbol_of(module, allocation->name) : "",
                          data_variant(&allocation->data));
  }
  const guint32 shape[] = {launch->grid[0],     launch->grid[1],  launch->grid[2],
                           launch->block[0],    launch->block[1], launch->block[2],
                           launch->shared_bytes};
  g_autoptr(GVariant) request = g_variant_ref_sink(g_variant_new(
      "(@ays@au@*@*)", g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, module->cubin, TRUE),
      symbol_of(module, launch->kernel),
      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, shape, G_N_ELEMENTS(shape), sizeof *shape),
      g_variant_builder_end(&arguments), g_variant_builder_end(&allocations)));
  return g_variant_get_data_as_bytes(request);
}

static Outcome *read_answer(GVariant *answer) {
  Outcome *outcome = outcome_new();
  DeviceStatus status;
  const char *cause;
  g_autoptr(GVariantIter) memory = NULL;
  g_variant_get(answer, "(u&suaay)", &status, &cause, NULL, &memory);
  if (status == DEVICE_REFUSED) {
    outcome->unsupported = g_strdup_printf("the driver refuses the launch: %s", cause);
  } else if (status == DEVICE_FAULTED) {
    outcome_add(outcome, (Finding){.verdict = VERDICT_DEVICE_FAULT, .thread = LAUNCH_NO_THREAD},
                "stops on the device: %s", cause);
  } else {
    outcome->memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (GVariant *bytes; g_variant_iter_loop(memory, "@ay", &bytes);)
      g_ptr_array_add(outcome->memory, g_variant_get_data_as_bytes(bytes));
  }
  return outcome;
}

Outcome *device_run(Device *self, const Module *module, const Launch *launch, double timeout,
                    GCancellable *cancellable, GError **error) {
  g_autoptr(GBytes) request = make_request(module, launch);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  for (int tries = 1; !g_cancellable_set_error_if_cancelled(cancellable, error); tries++) {
    g_autoptr(GError) failure = NULL;
    DeviceStatus status = DEVICE_RAN;
    g_autoptr(GVariant) greeting =
        self->worker_ready ? NULL : greet(self, DEVICE_PREPARE, cancellable, &status, &failure);
    gboolean started = status == DEVICE_RAN;
    g_autoptr(GVariant) answer = started
                                     ? ask(self, request, timeout, cancellable, &status, &failure)
                                     : g_steal_pointer(&greeting);
    if (started && status < DEVICE_ABSENT) return read_answer(answer);
    if (started && g_error_matches(failure, CUREDUCE_ERROR, ERROR_TIMEOUT)) {
      Outcome *outcome = outcome_new();
      outcome_add(outcome, (Finding){.verdict = VERDICT_HANG, .thread = LAUNCH_NO_THREAD},
                  "does not end on the device within %g s", timeout);
      return outcome;
    }
    if (tries == TRIES) return fail_with_cause(answer, failure, error), NULL;
  }
  return NULL;
}
