#include "oracle/sides/gpu/device.h"

#include "base/error.h"
#include "oracle/sides/gpu/device_process.h"

/* A card that has failed is left alone for this long, if there are others. */
enum { REST_SECONDS = 60 };

enum { WAIT_MICROSECONDS = 50000 };

typedef struct {
  DeviceProcess *process;
  gboolean taken;
  gint64 used, failed; /* when it last was, and did; or 0 */
} Seat;

struct Device {
  char *program;
  GMutex lock;
  GCond freed;
  GVariant *identity; /* the first card's DEVICE_ANSWER, once it is known */
  GPtrArray *seats;
};

static void seat_free(gpointer data) {
  device_process_free(((Seat *)data)->process);
  g_free(data);
}

static void add_seat(Device *self, int ordinal) {
  Seat *seat = g_new0(Seat, 1);
  seat->process = device_process_new(self->program, ordinal);
  g_ptr_array_add(self->seats, seat);
}

static Device *open_device(const char *program, int ordinal) {
  Device *self = g_new0(Device, 1);
  self->program = g_strdup(program);
  g_mutex_init(&self->lock);
  g_cond_init(&self->freed);
  self->seats = g_ptr_array_new_with_free_func(seat_free);
  add_seat(self, ordinal);
  return self;
}

Device *device_new(const char *program) { return open_device(program, 0); }

void device_free(Device *self) {
  g_ptr_array_unref(self->seats);
  g_clear_pointer(&self->identity, g_variant_unref);
  g_cond_clear(&self->freed);
  g_mutex_clear(&self->lock);
  g_free(self->program);
  g_free(self);
}

gboolean device_identify(Device *self, guint *arch, char **text, GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  const Seat *first = self->seats->pdata[0];
  if (!self->identity && !(self->identity = device_process_identify(first->process, error)))
    return g_prefix_error(error, "the GPU cannot be used: "), FALSE;
  g_variant_get(self->identity, DEVICE_ANSWER, NULL, text, arch, NULL);
  return TRUE;
}

char *device_look_up_model(const char *program, GError **error) {
  g_autoptr(Device) self = open_device(program, -1);
  guint arch;
  g_autofree char *text = NULL;
  return device_identify(self, &arch, &text, error) ? g_strdup(arch ? text : "none") : NULL;
}

void device_prepare_spare(Device *self) {
  g_autofree char *model = NULL;
  if (!device_identify(self, NULL, &model, NULL)) return;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_autofree const char **names = NULL;
  g_variant_get_child(self->identity, 3, "^a&ay", &names);
  gboolean alone = self->seats->len == 1;
  for (int ordinal = 0; alone && names[ordinal]; ordinal++)
    if (ordinal && g_str_equal(names[ordinal], model)) add_seat(self, ordinal);
  for (guint i = 0; i < self->seats->len; i++) {
    const Seat *seat = self->seats->pdata[i];
    if (!seat->taken) device_process_prepare_spare(seat->process);
  }
}

/* The free card that was idle longest, among those that are not resting. If all are, it is the one
 * that failed first. NULL if it is taken. */
static Seat *choose_seat(const Device *self) {
  gint64 rested = g_get_monotonic_time() - REST_SECONDS * (gint64)G_USEC_PER_SEC;
  Seat *idlest = NULL, *soundest = NULL;
  gboolean any_sound = FALSE;
  for (guint i = 0; i < self->seats->len; i++) {
    Seat *seat = self->seats->pdata[i];
    if (!soundest || seat->failed < soundest->failed) soundest = seat;
    if (seat->failed && seat->failed > rested) continue;
    any_sound = TRUE;
    if (!seat->taken && (!idlest || seat->used < idlest->used)) idlest = seat;
  }
  return any_sound || !soundest || soundest->taken ? idlest : soundest;
}

static Seat *take_seat(Device *self, GCancellable *cancellable, GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  while (!g_cancellable_set_error_if_cancelled(cancellable, error)) {
    Seat *seat = choose_seat(self);
    if (seat) return seat->taken = TRUE, seat;
    g_cond_wait_until(&self->freed, &self->lock, g_get_monotonic_time() + WAIT_MICROSECONDS);
  }
  return NULL;
}

/* Returns how many seats there are. */
static guint leave_seat(Device *self, Seat *seat, gboolean failed) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  seat->taken = FALSE;
  seat->used = g_get_monotonic_time();
  seat->failed = failed ? seat->used : 0;
  g_cond_signal(&self->freed);
  return self->seats->len;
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

static gboolean fits(const GPtrArray *memory, const Launch *launch) {
  gboolean same = memory->len == launch->allocations->len;
  for (guint i = 0; same && i < memory->len; i++)
    same = g_bytes_get_size(memory->pdata[i]) ==
           g_bytes_get_size(g_array_index(launch->allocations, Allocation, i).data.bytes);
  return same;
}

static Outcome *read_answer(GVariant *answer, const Launch *launch, GError **error) {
  g_autoptr(Outcome) outcome = outcome_new();
  DeviceStatus status;
  const char *cause;
  g_autoptr(GVariantIter) memory = NULL;
  g_variant_get(answer, "(u&suaay)", &status, &cause, NULL, &memory);
  if (status == DEVICE_REFUSED) {
    outcome->unsupported = g_strdup_printf("the driver refuses the launch: %s", cause);
  } else if (status == DEVICE_FAULTED) {
    outcome_add(outcome, (Finding){.verdict = VERDICT_DEVICE_FAULT, .thread = LAUNCH_NO_THREAD},
                "stops on the device: %s", cause);
  } else if (status == DEVICE_LATE) {
    outcome_add(outcome, (Finding){.verdict = VERDICT_HANG, .thread = LAUNCH_NO_THREAD},
                "does not end on the device %s", cause);
  } else {
    outcome->memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (GVariant *bytes; g_variant_iter_loop(memory, "@ay", &bytes);)
      g_ptr_array_add(outcome->memory, g_variant_get_data_as_bytes(bytes));
    if (status != DEVICE_RAN || !fits(outcome->memory, launch))
      return FAIL_NULL(error, ERROR_MACHINERY, "the GPU's worker gave a malformed answer");
  }
  return g_steal_pointer(&outcome);
}

/* Each card gets a chance, and one more makes up for a worker that was lost while it was idle. */
Outcome *device_run(Device *self, const Module *module, const Launch *launch, double timeout,
                    GCancellable *cancellable, GError **error) {
  g_autoptr(GBytes) request = make_request(module, launch);
  g_autofree char *model = NULL;
  if (!device_identify(self, NULL, &model, error)) return NULL;
  Seat *seat;
  for (guint tries = 1; (seat = take_seat(self, cancellable, error)); tries++) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GVariant) answer =
        device_process_run(seat->process, model, request, timeout, cancellable, &failure);
    gboolean failed = !answer && !g_cancellable_is_cancelled(cancellable);
    guint seats = leave_seat(self, seat, failed);
    if (answer) return read_answer(answer, launch, error);
    if (failed && tries > seats)
      return FAIL_NULL(error, ERROR_MACHINERY, "the GPU cannot be used: %s", failure->message);
  }
  return NULL;
}
