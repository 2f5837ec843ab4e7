#include "oracle/sides/cpu/exchange.h"

#include "base/error.h"
#include "oracle/printed.h"

void server_runs_free(ServerRuns *self) {
  for (guint i = 0; i < RUN_COUNT; i++) g_clear_pointer(&self->memory[i], g_ptr_array_unref);
  g_bytes_unref(self->printed);
  g_free(self);
}

Verdict event_verdict(EventKind kind) {
  switch (kind) {
  case EVENT_OUT_OF_BOUNDS: return VERDICT_OUT_OF_BOUNDS;
  case EVENT_DEADLOCK: return VERDICT_RACE;
  case EVENT_UNSET_USE: return VERDICT_UNINITIALIZED;
  case EVENT_UNDEFINED: return VERDICT_UNDEFINED;
  case EVENT_HANG: return VERDICT_HANG;
  case EVENT_FAULT: return VERDICT_DEVICE_FAULT;
  default: return VERDICT_AGREE;
  }
}

static guint run_count(const CpuOptions *options) { return options->guards ? RUN_COUNT : 1; }

static const Allocation *allocation_at(const Launch *launch, guint index) {
  return &g_array_index(launch->allocations, Allocation, index);
}

/* The data of an image: the allocations come first, then the arguments. */
static const Data *image_data(const Launch *launch, guint index) {
  guint allocations = launch->allocations->len;
  return index < allocations ? &allocation_at(launch, index)->data
                             : &g_array_index(launch->arguments, Data, index - allocations);
}

static MemoryImage describe_image(const Launch *launch, guint index) {
  MemoryImage image = {.name = "an argument",
                       .size = g_bytes_get_size(image_data(launch, index)->bytes)};
  if (index >= launch->allocations->len) return image;
  const Allocation *allocation = allocation_at(launch, index);
  g_strlcpy(image.name, allocation->name, sizeof image.name);
  image.element_size = allocation->element->size;
  image.unset = allocation->unset;
  image.variable = allocation->variable;
  return image;
}

static void append(GString *message, const void *data, gsize size) {
  if (size) g_string_append_len(message, data, size);
}

GBytes *exchange_request(const KernelLibrary *library, const Launch *launch,
                         const CpuOptions *options) {
  ServerRequest request = {.shared_bytes = launch->shared_bytes,
                           .runs = run_count(options),
                           .allocations = launch->allocations->len,
                           .arguments = launch->arguments->len,
                           .print_limit = PRINTED_LIMIT + 1,
                           .timeout = options->timeout};
  g_strlcpy(request.library, library->path, sizeof request.library);
  for (guint i = 0; i < library->sources->len; i++)
    request.has_volatile |=
        strstr(((Source *)library->sources->pdata[i])->text, "volatile") != NULL;
  request.on_host = options->host_code != NULL;
  for (guint i = 0; i < 3; i++) {
    request.grid[i] = request.on_host ? 1 : launch->grid[i];
    request.block[i] = request.on_host ? 1 : launch->block[i];
  }
  for (EventKind kind = 0; kind < EVENT_COUNT; kind++)
    if (verdict_is_finding(event_verdict(kind)) &&
        options->stop_at & VERDICT_BIT(event_verdict(kind)))
      request.stop_at |= 1U << kind;
  guint count = request.allocations + request.arguments;
  for (guint i = 0; i < count; i++) request.patches += image_data(launch, i)->pointers->len;

  GString *message = g_string_new(NULL);
  append(message, &request, sizeof request);
  for (guint i = 0; i < count; i++) {
    MemoryImage image = describe_image(launch, i);
    append(message, &image, sizeof image);
  }
  for (guint i = 0; i < count; i++) {
    const GArray *pointers = image_data(launch, i)->pointers;
    for (guint k = 0; k < pointers->len; k++) {
      const Pointer *pointer = &g_array_index(pointers, Pointer, k);
      append(message, &(PointerPatch){i, pointer->offset, pointer->allocation, pointer->addend},
             sizeof(PointerPatch));
    }
  }
  for (guint i = 0; i < count; i++) {
    GBytes *bytes = image_data(launch, i)->bytes;
    append(message, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  }
  return g_string_free_to_bytes(message);
}

/* Brings a report's counts and strings back within bounds, since a kernel's out-of-bounds store may
 * have overwritten it. */
static void report_repair(RunReport *self) {
  self->count = MIN(self->count, EVENT_COUNT);
  for (Event *event = self->events; event < self->events + self->count; event++) {
    event->depth = MIN(event->depth, STACK_DEPTH);
    event->message[TEXT_SIZE - 1] = '\0';
  }
}

static GPtrArray *read_memory(const char *bytes, const Launch *launch, const guint64 *addresses) {
  GPtrArray *memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  for (guint i = 0; i < launch->allocations->len; i++) {
    const Data *data = image_data(launch, i);
    gsize size = g_bytes_get_size(data->bytes);
    void *copy = g_memdup2(bytes, size);
    data_unplace(data, addresses, copy);
    g_ptr_array_add(memory, g_bytes_new_take(copy, size));
    bytes += size;
  }
  return memory;
}

ServerRuns *exchange_read_answer(GBytes *answer, const Launch *launch, const CpuOptions *options,
                                 GError **error) {
  gsize size, memory_size = 0;
  const RunReport *reports = g_bytes_get_data(answer, &size);
  for (guint i = 0; i < launch->allocations->len; i++)
    memory_size += g_bytes_get_size(image_data(launch, i)->bytes);
  gsize head_size = RUN_COUNT * sizeof(RunReport) + launch->allocations->len * sizeof(guint64);
  gsize text_start = head_size + run_count(options) * memory_size;
  if (size < text_start || size - text_start != reports[0].printed || !reports[0].started)
    return FAIL_NULL(error, ERROR_MACHINERY, "the cpu side's server gave a malformed answer");

  ServerRuns *self = g_new0(ServerRuns, 1);
  self->printed = g_bytes_new((const char *)reports + text_start, size - text_start);
  for (guint i = 0; i < run_count(options) && reports[i].started; self->count = ++i) {
    self->reports[i] = reports[i];
    report_repair(&self->reports[i]);
    if (reports[i].finished)
      self->memory[i] = read_memory((const char *)reports + head_size + i * memory_size, launch,
                                    (const guint64 *)(reports + RUN_COUNT));
  }
  return self;
}
