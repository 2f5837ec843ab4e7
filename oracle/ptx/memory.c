#include "oracle/ptx/memory.h"

#include "oracle/ptx/race.h"

static gsize element_size(const Region *region) {
  const Type *element = region->allocation->element;
  return element && element->size ? element->size : 1;
}

static guint64 element_count(const Region *region) {
  return (region->size + element_size(region) - 1) / element_size(region);
}

static guint8 *filled(gsize size, guint8 byte) { return memset(g_malloc(size + 1), byte, size); }

/* The region of an allocation. That of a variable is the variable's own, if the code has it. */
static Region *region_of(const Run *run, guint index) {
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
    addresses[i] = region_of(run, i)->address;
  return addresses;
}

static void bind_allocation(Run *run, guint index, const guint64 *addresses) {
  const Allocation *allocation = &g_array_index(run->launch->allocations, Allocation, index);
  Region *region = region_of(run, index);
  gsize size = g_bytes_get_size(allocation->data.bytes);
  if (region->allocation || (region->name && region->size != size)) {
    ptx_give_up(run, "finds that %s does not have the size that the launch gives", region->name);
    return;
  }
  region->name = allocation->name;
  region->size = size;
  region->allocation = allocation;
  region->bytes = g_malloc(size + 1);
  data_place(&allocation->data, addresses, region->bytes);
  if (allocation->unset && run->options.guards) region->unset = filled(size, 0xff);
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
      data_place(argument, addresses, region->bytes = g_malloc(region->size + 1));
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
    region->size = i == 0 ? run->launch->shared_bytes : variable->size;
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

/* Variables get their bytes when they are first used. */
static gboolean instantiate(Run *run, Region *region) {
  if (!(region->bytes = g_try_malloc0(region->size + 1))) {
    ptx_give_up(run, "has no memory for %s", region->name);
    return FALSE;
  }
  if (region->space == SPACE_SHARED) {
    region->unset = g_malloc(region->size + 1);
    wipe_shared(run, region);
  } else if (region - run->regions < run->program->variables->len) {
    const GByteArray *initial =
        g_array_index(run->program->variables, Variable, region - run->regions).initial;
    if (initial && initial->len) memcpy(region->bytes, initial->data, initial->len);
  }
  return TRUE;
}

Region *ptx_memory_region(Thread *thread, guint64 address) {
  Run *run = thread->run;
  guint64 index = ptx_global_index(address);
  if (index < run->region_count) return &run->regions[index];
  index = ptx_shared_index(address);
  if (address >> 32 == WINDOW_BASE(WINDOW_SHARED) >> 32 && index < run->program->shared->len)
    return &thread->block->shared[index];
  return NULL;
}

/* The last identifier in a mangled name: `tile` in `_ZZ7reversePKiPiE4tile`. */
static char *plain_name(const char *name) {
  for (const char *at = strchr(name, '\0'); g_str_has_prefix(name, "_Z") && at-- > name;) {
    char *start;
    gsize length = g_ascii_isdigit(*at) ? strtoul(at, &start, 10) : 0;
    if (length == 0 || length > strlen(start)) continue;
    const char *rest = start + length;
    if (!*rest || strcmp(rest, "E") == 0 || (rest[0] == '_' && g_ascii_isdigit(rest[1])))
      return g_strndup(start, length);
  }
  return g_strdup(name);
}

char *ptx_memory_describe(const Region *region, gint64 offset) {
  if (region->allocation) {
    gint64 size = element_size(region);
    return g_strdup_printf("%s[%" G_GINT64_FORMAT "]", region->name,
                           (offset < 0 ? offset - size + 1 : offset) / size);
  }
  g_autofree char *name = plain_name(region->name ? region->name : "no object");
  return g_strdup_printf("byte %" G_GINT64_FORMAT " of %s", offset, name);
}

static const LocalObject *find_local(const Thread *thread, guint64 address) {
  guint index = (guint16)(address >> 32);
  return index < thread->objects->len ? &g_array_index(thread->objects, LocalObject, index) : NULL;
}

static gboolean permits(const Access *access, Space space) {
  if (access->writes && (space == SPACE_CONST || space == SPACE_PARAM)) return FALSE;
  return access->space == SPACE_GENERIC || access->space == space ||
         (access->space == SPACE_PARAM && space == SPACE_LOCAL);
}

static gboolean fits(guint64 offset, guint size, guint64 limit) {
  return offset < limit && size <= limit - offset;
}

static char *describe_stray(Thread *thread, const Access *access) {
  guint64 address = access->address;
  const Region *region = ptx_memory_region(thread, address);
  if (region) {
    gint64 offset = (gint64)(address - region->address);
    g_autofree char *place = ptx_memory_describe(region, offset);
    if (fits(offset, access->size, region->size))
      return g_strdup_printf("%s, in a kind of memory that does not allow it", place);
    return g_strdup_printf("%s, %s", place, offset < 0 ? "before its start" : "past its end");
  }
  if (address >> 62 != WINDOW_LOCAL)
    return g_strdup(address < 1 << 20 ? "through a null pointer" : "an address in no object");
  const LocalObject *object = find_local(thread, address);
  if (!object || object->address >> 48 != address >> 48)
    return g_strdup("local memory of a function that has returned, or of another thread");
  return g_strdup_printf("byte %" G_GINT64_FORMAT " of a local variable of %u bytes",
                         (gint64)(address - object->address), object->extent.size);
}

G_GNUC_NO_INLINE static gboolean refuse(const Instruction *instruction, Thread *thread,
                                        const Access *access, gboolean inside) {
  const char *verb = access->writes ? "writes" : "reads";
  Site site = ptx_site(thread, instruction);
  if (inside) {
    ptx_report(thread->run, VERDICT_UNDEFINED, site,
               "%s %u bytes at an address that is not a multiple of %u", verb, access->size,
               access->size);
  } else if (!thread->registers[instruction->base].unset &&
             ptx_is_news(thread->run, VERDICT_OUT_OF_BOUNDS)) {
    /* An unset address is a fault of its own, which this one would outrank. */
    g_autofree char *what = describe_stray(thread, access);
    ptx_report(thread->run, VERDICT_OUT_OF_BOUNDS, site, "%s %s", verb, what);
  }
  return FALSE;
}

gboolean ptx_memory_locate(const Instruction *instruction, Thread *thread, const Access *access,
                           Span *span) {
  guint64 address = access->address;
  if (address >> 62 == WINDOW_LOCAL) {
    const LocalObject *object = find_local(thread, address);
    if (!object || !fits(address - object->address, access->size, object->extent.size) ||
        !permits(access, SPACE_LOCAL))
      return refuse(instruction, thread, access, FALSE);
    guint32 offset = object->extent.offset + (address - object->address);
    *span = (Span){(guint8 *)thread->local->data + offset,
                   (guint8 *)thread->local_unset->data + offset, NULL};
  } else {
    Region *region = ptx_memory_region(thread, address);
    if (!region || !fits(address - region->address, access->size, region->size) ||
        !permits(access, region->space))
      return refuse(instruction, thread, access, FALSE);
    if (G_UNLIKELY(!region->bytes) && !instantiate(thread->run, region)) return FALSE;
    guint64 offset = address - region->address;
    *span = (Span){region->bytes + offset, region->unset ? region->unset + offset : NULL, region};
  }
  return (address & (access->size - 1)) == 0 || refuse(instruction, thread, access, TRUE);
}

static void mark_meaningful(const Type *type, gsize first_bit, gsize bits, guint8 *mask) {
  if (type && type->kind == TYPE_STRUCT) {
    for (guint i = 0; i < type->fields->len; i++) {
      const Field *field = &g_array_index(type->fields, Field, i);
      gsize width = field->bit_width ? field->bit_width : field->type->size * 8;
      if (field->bit_offset + width <= bits)
        mark_meaningful(field->type, first_bit + field->bit_offset, width, mask);
    }
  } else if (type && type->kind == TYPE_ARRAY && type->element->size) {
    gsize step = type->element->size * 8;
    for (gsize at = 0; at + step <= bits; at += step)
      mark_meaningful(type->element, first_bit + at, step, mask);
  } else {
    for (gsize bit = first_bit; bit < first_bit + bits; bit++) mask[bit / 8] |= 1 << bit % 8;
  }
}

void ptx_memory_spoil(const Instruction *instruction, Thread *thread, Span *span, guint size,
                      const Value *value) {
  Region *region = span->region;
  guint64 offset = span->bytes - region->bytes;
  if (!region->unset) region->unset = g_malloc0(region->size);
  span->unset = region->unset + offset;
  if (!region->allocation) return;

  gsize element = element_size(region);
  if (!region->meaningful) {
    region->meaningful = g_malloc0(element);
    mark_meaningful(region->allocation->element, 0, element * 8, region->meaningful);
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
        region->unset[offset] & region->meaningful[offset % element_size(region)]) {
      first = offset;
      site = *(Site *)value;
    }
  }
  if (first == G_MAXSIZE) return;
  g_autofree char *place = ptx_memory_describe(region, first);
  ptx_report(run, VERDICT_UNINITIALIZED, site, "writes a value that was never set to %s", place);
}

void ptx_memory_finish(Run *run) {
  Outcome *outcome = run->outcome;
  g_autofree guint64 *addresses = allocation_addresses(run);
  outcome->memory = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  if (run->options.writers)
    outcome->writers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < run->launch->allocations->len; i++) {
    Region *region = region_of(run, i);
    if (region->spoiled) report_spoiled(run, region);
    data_unplace(&region->allocation->data, addresses, region->bytes);
    g_ptr_array_add(outcome->memory,
                    g_bytes_new_take(g_steal_pointer(&region->bytes), region->size));
    if (outcome->writers) g_ptr_array_add(outcome->writers, g_steal_pointer(&region->writers));
  }
}

void ptx_memory_note_writer(const Thread *thread, const Span *span, guint size) {
  const Region *region = span->region;
  guint64 offset = span->bytes - region->bytes, element = element_size(region);
  for (guint64 i = offset / element; i * element < offset + size; i++)
    g_array_index(region->writers, guint64, i) = ptx_thread_number(thread->run, thread->id);
}
