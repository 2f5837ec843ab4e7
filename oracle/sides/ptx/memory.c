#include "oracle/sides/ptx/memory.h"

#include "oracle/sides/ptx/locate.h"
#include "oracle/sides/ptx/race.h"

static guint64 element_count(const Region *region) {
  return (region->size + ptx_element_size(region) - 1) / ptx_element_size(region);
}

/* Bytes past the end of a region, which the widest load can reach; see ptx_locate. */
enum { SLACK = 32 };

static guint8 *new_bytes(gsize size) {
  guint8 *bytes = g_malloc(size + SLACK);
  memset(bytes + size, 0, SLACK);
  return bytes;
}

Region *ptx_memory_allocation(const Run *run, guint index) {
  const Allocation *allocation = &g_array_index(run->launch->allocations, Allocation, index);
  const GArray *variables = run->program->variables;
  const char *symbol =
      allocation->variable ? g_hash_table_lookup(run->program->symbols, allocation->name) : NULL;
  for (guint i = 0; symbol && i < variables->len; i++)
    if (strcmp(g_array_index(variables, Variable, i).name, symbol) == 0) return &run->regions[i];
  return &run->regions[variables->len + index];
}

static guint64 *allocation_addresses(const Run *run) {
  guint64 *addresses = g_new(guint64, run->launch->allocations->len + 1);
  for (guint i = 0; i < run->launch->allocations->len; i++)
    addresses[i] = ptx_memory_allocation(run, i)->address;
  return addresses;
}

static void bind_allocation(Run *run, guint index, const guint64 *addresses) {
  const Allocation *allocation = &g_array_index(run->launch->allocations, Allocation, index);
  Region *region = ptx_memory_allocation(run, index);
  gsize size = g_bytes_get_size(allocation->data.bytes);
  if (region->allocation || (region->name && region->size != size)) {
    ptx_give_up(run, "finds that %s does not have the size that the launch gives", region->name);
    return;
  }
  region->name = allocation->name;
  region->size = size;
  region->allocation = allocation;
  region->bytes = new_bytes(size);
  data_place(&allocation->data, addresses, region->bytes);
  if (allocation->unset && run->options.guards) region->unset = memset(new_bytes(size), 0xff, size);
  if (!run->options.writers) return;
  guint64 count = element_count(region);
  region->writers = g_array_sized_new(FALSE, FALSE, sizeof(guint64), count + 1);
  g_array_set_size(region->writers, count);
  memset(region->writers->data, 0xff, count * sizeof(guint64));
}

static void bind_arguments(Run *run, const Function *kernel, const guint64 *addresses) {
  const GArray *arguments = run->launch->arguments;
  gboolean fit = arguments->len == kernel->parameters->len;
  for (guint i = 0; fit && i < arguments->len; i++) {
    const Data *argument = &g_array_index(arguments, Data, i);
    Region *region = &run->regions[g_array_index(kernel->parameters, Extent, i).offset];
    if ((fit = g_bytes_get_size(argument->bytes) == region->size))
      data_place(argument, addresses, region->bytes = new_bytes(region->size));
    region->name = "a parameter of the kernel";
  }
  if (!fit) ptx_give_up(run, "finds that the launch's arguments do not fit the kernel");
}

void ptx_memory_start(Run *run, const Function *kernel) {
  const GArray *variables = run->program->variables;
  run->region_count = variables->len + run->launch->allocations->len;
  run->regions = g_new0(Region, run->region_count);
  for (guint i = 0; i < run->region_count; i++) {
    Region *region = &run->regions[i];
    const Variable *variable = i < variables->len ? &g_array_index(variables, Variable, i) : NULL;
    *region = (Region){.address = ptx_global_address(i),
                       .size = variable ? variable->size : 0,
                       .space = variable ? variable->space : SPACE_GLOBAL,
                       .name = variable ? variable->name : NULL};
    region->raced = region->space == SPACE_GLOBAL;
  }
  g_autofree guint64 *addresses = allocation_addresses(run);
  for (guint i = 0; i < run->launch->allocations->len; i++) bind_allocation(run, i, addresses);
  bind_arguments(run, kernel, addresses);
}

static void region_clear(Region *self) {
  ptx_race_free(self);
  g_free(self->bytes);
  g_free(self->unset);
  g_free(self->meaningful);
  g_clear_pointer(&self->writers, g_array_unref);
  g_clear_pointer(&self->spoiled, g_hash_table_unref);
}

void ptx_memory_free(Run *run) {
  for (guint i = 0; i < run->region_count; i++) region_clear(&run->regions[i]);
  g_free(run->regions);
}

static void wipe_shared(const Run *run, Region *region) {
  memset(region->bytes, LAUNCH_UNSET_BYTE, region->size);
  memset(region->unset, run->unset_byte, region->size);
  ptx_race_forget(region);
}

void ptx_memory_start_block(Run *run, Block *block) {
  const GArray *variables = run->program->shared;
  if (!block->shared) block->shared = g_new0(Region, variables->len);
  for (guint i = 0; i < variables->len; i++) {
    Region *region = &block->shared[i];
    const Variable *variable = &g_array_index(variables, Variable, i);
    region->address = WINDOW_BASE(WINDOW_SHARED) | ptx_shared_address(i);
    region->size = i == SHARED_DYNAMIC ? run->launch->shared_bytes : variable->size;
    region->space = SPACE_SHARED;
    region->raced = TRUE;
    region->name = variable->name;
    if (region->bytes) wipe_shared(run, region);
  }
}

void ptx_memory_free_block(Run *run, Block *block) {
  for (guint i = 0; i < run->program->shared->len; i++) region_clear(&block->shared[i]);
  g_free(block->shared);
}

gboolean ptx_memory_instantiate(Run *run, Region *region) {
  if (!(region->bytes = g_try_malloc0(region->size + SLACK))) {
    ptx_give_up(run, "has no memory for %s", region->name);
    return FALSE;
  }
  if (region->space == SPACE_SHARED) {
    region->unset = new_bytes(region->size);
    wipe_shared(run, region);
  } else if (region - run->regions < run->program->variables->len) {
    const GByteArray *initial =
        g_array_index(run->program->variables, Variable, region - run->regions).initial;
    if (initial && initial->len) memcpy(region->bytes, initial->data, initial->len);
  }
  return TRUE;
}

void ptx_memory_spoil(const Instruction *instruction, Thread *thread, Span *span, guint size,
                      const Value *value) {
  Region *region = span->region;
  guint64 offset = span->bytes - region->bytes;
  if (!region->unset) region->unset = g_malloc0(region->size + SLACK);
  span->unset = region->unset + offset;
  if (!region->allocation) return;

  gsize element = ptx_element_size(region);
  if (!region->meaningful) {
    region->meaningful = type_value_mask(region->allocation->element);
    region->spoiled = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  }
  Site site = ptx_site(thread, instruction);
  site.other_place = value->origin;
  for (guint i = 0; i < size; i++)
    if (value->unset >> 8 * i & region->meaningful[(offset + i) % element])
      g_hash_table_insert(region->spoiled, GSIZE_TO_POINTER(offset + i),
                          g_memdup2(&site, sizeof site));
}

static void report_spoiled(Run *run, const Region *region) {
  GHashTableIter iterator;
  gpointer key, value;
  gsize first = G_MAXSIZE;
  Site site = {0};
  g_hash_table_iter_init(&iterator, region->spoiled);
  while (g_hash_table_iter_next(&iterator, &key, &value)) {
    gsize offset = GPOINTER_TO_SIZE(key);
    if (offset < first &&
        region->unset[offset] & region->meaningful[offset % ptx_element_size(region)]) {
      first = offset;
      site = *(Site *)value;
    }
  }
  if (first == G_MAXSIZE) return;
  g_autofree char *place = ptx_describe(region, first);
  ptx_report(run, VERDICT_UNINITIALIZED, site, "writes a value that was never set to %s", place);
}

void ptx_memory_finish(Run *run) {
  Outcome *outcome = run->outcome;
  g_autofree guint64 *addresses = allocation_addresses(run);
  outcome->memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  if (run->options.writers)
    outcome->writers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < run->launch->allocations->len; i++) {
    Region *region = ptx_memory_allocation(run, i);
    if (region->spoiled) report_spoiled(run, region);
    data_unplace(&region->allocation->data, addresses, region->bytes);
    g_ptr_array_add(outcome->memory,
                    g_bytes_new_take(g_steal_pointer(&region->bytes), region->size));
    if (outcome->writers) g_ptr_array_add(outcome->writers, g_steal_pointer(&region->writers));
  }
}

void ptx_memory_note_writer(const Thread *thread, const Span *span, guint size) {
  const Region *region = span->region;
  guint64 offset = span->bytes - region->bytes, element = ptx_element_size(region);
  for (guint64 i = offset / element; i * element < offset + size; i++)
    g_array_index(region->writers, guint64, i) = ptx_thread_number(thread->run, thread->id);
}
