/* The kernel's memory: buffers, shared variables and the heap. Each object is mapped far from the
 * others, so that an index which leaps over its poisoned margin still hits nothing. */
#include "server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The gap between objects is not a round number, because the offsets of wrong indexes often are. */
#define ARENA 0x280000000000ul
#define GAP 0x4d3b0000ul
enum { LARGEST_PAGE = 1 << 16, MARGIN = 4096, HEAP_SIZE = 1 << 28, HEAP_MARGIN = 32 };

typedef struct {
  const char *name; /* NULL for an area that holds many objects */
  uintptr_t start;
  size_t size, element_size;
  int space;
} Object;

typedef struct {
  Object *items;
  size_t count;
} Objects;

/* `shared` repeats some of `mapped`. */
static Objects mapped, shared, variables, constants;
static char *dynamic_shared, *heap;

static void add(Objects *self, Object object) {
  if (self->count % 64 == 0) self->items = realloc(self->items, (self->count + 64) * sizeof object);
  self->items[self->count++] = object;
}

static bool holds(const Object *self, uintptr_t address) {
  return address - self->start < self->size;
}

static size_t distance(const Object *self, uintptr_t address) {
  if (holds(self, address)) return 0;
  return address < self->start ? self->start - address : address - self->start - self->size + 1;
}

static const Object *nearest(const Objects *self, uintptr_t address, size_t within) {
  const Object *best = NULL;
  for (const Object *object = self->items; object < self->items + self->count; object++)
    if (distance(object, address) <= within) within = distance(best = object, address);
  return best;
}

static bool map_at(uintptr_t address, size_t size) {
  return (uintptr_t)mmap((void *)address, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == address;
}

bool shadow_reserve(void) {
  if (!map_at(SHADOW_OFFSET, SHADOW_SIZE)) return false;
  /* It is touched sparsely. */
  madvise((void *)SHADOW_OFFSET, SHADOW_SIZE, MADV_NOHUGEPAGE);
  return true;
}

void shadow_poison(uintptr_t address, size_t size, Poison poison) {
  memset(SHADOW(address), poison, (size + 7) / 8);
}

void shadow_clear(uintptr_t address, size_t size) {
  memset(SHADOW(address), 0, size / 8);
  if (size % 8) *SHADOW(address + size) = size % 8;
}

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

char *memory_map(size_t size, int space) {
  static uintptr_t next = ARENA;
  uintptr_t start = next;
  next += round_up(size, LARGEST_PAGE) + GAP;
  if (!map_at(start, size)) FATAL(EVENT_UNSUPPORTED, "the host cannot map %zu bytes", size);
  add(&mapped, (Object){.start = start, .size = size, .space = space});
  return (char *)start;
}

char *memory_object(const char *name, size_t size, size_t element_size, int space) {
  size_t total = round_up(size + 2 * MARGIN, LARGEST_PAGE);
  uintptr_t base = (uintptr_t)memory_map(total, space), start = base + MARGIN;
  mapped.items[mapped.count - 1] = (Object){name, start, size, element_size, space};
  uintptr_t tail = start + size / 8 * 8;
  shadow_poison(base, MARGIN, POISON_GAP);
  shadow_poison(tail, base + total - tail, POISON_GAP);
  shadow_clear(tail, size % 8);
  return (char *)start;
}

void memory_add_variable(const char *name, uintptr_t address, size_t size) {
  add(&variables, (Object){.name = name, .start = address, .size = size});
}

void memory_fill(void *address, size_t size) { memset(address, VARIABLE_FILLS[run.number], size); }

void __cureduce_declare(void *address, size_t size) {
  event(EVENT_UNSET_VARIABLE, "declares a variable");
  memory_fill(address, size);
}

static char *new_shared(const char *name, size_t size, size_t element_size) {
  char *start = memory_object(name, size, element_size, 's');
  add(&shared, mapped.items[mapped.count - 1]);
  memory_fill(start, size);
  return start;
}

void *__cureduce_shared(const char *name, size_t size, size_t element_size) {
  if (size) return new_shared(name, size, element_size);
  if (!dynamic_shared) dynamic_shared = new_shared(name, run.request->shared_bytes, element_size);
  return dynamic_shared;
}

void memory_begin_block(void) {
  for (size_t i = 0; i < shared.count; i++)
    memory_fill((void *)shared.items[i].start, shared.items[i].size);
}

void __cureduce_protect(const volatile void *address, size_t size) {
  if (run.thread != NO_THREAD) run.protected_locals += size ? 1 : -1;
  if (size) return add(&constants, (Object){.start = (uintptr_t)address, .size = size});
  Object *ended = (Object *)nearest(&constants, (uintptr_t)address, 0);
  *ended = constants.items[--constants.count];
}

bool memory_is_protected(uintptr_t address) { return nearest(&constants, address, 0); }

bool memory_is_untyped(uintptr_t address) {
  return (dynamic_shared && address - (uintptr_t)dynamic_shared <= run.request->shared_bytes) ||
         (heap && address - (uintptr_t)heap < HEAP_SIZE);
}

int __cureduce_space(const volatile void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  const Object *object = nearest(&mapped, address, MARGIN);
  return object ? object->space : memory_is_protected(address) ? 'c' : 'g';
}

void memory_report(const char *verb, uintptr_t address) {
  const Object *object = nearest(&mapped, address, GAP / 2);
  if (!object) object = nearest(&variables, address, MARGIN);
  if (!object || !object->name) {
    const char *where = !object ? (address < MARGIN ? "a null pointer" : "a wild pointer")
                        : object->space == 'l' ? "a pointer that has left its local variable"
                                               : "a pointer that has left its heap block";
    event(EVENT_OUT_OF_BOUNDS, "%s through %s", verb, where);
    return;
  }
  long offset = address - object->start, unit = object->element_size;
  const char *where = offset < 0 ? "before its start" : "past its end";
  if (unit)
    event(EVENT_OUT_OF_BOUNDS, "%s %s[%ld], %s", verb, object->name,
          (offset < 0 ? offset - unit + 1 : offset) / unit, where);
  else
    event(EVENT_OUT_OF_BOUNDS, "%s byte %ld of %s, %s", verb, offset, object->name, where);
}

/* The heap reuses nothing, so that a freed block stays poisoned. A block's size lies before it. */
void *__cureduce_malloc(size_t size) {
  static size_t used;
  if (!heap) heap = memory_map(HEAP_SIZE, 'g');
  size_t total = round_up(size, 16) + 2 * HEAP_MARGIN;
  if (size > HEAP_SIZE || total > HEAP_SIZE - used)
    FATAL(EVENT_UNSUPPORTED, "it allocates more than %d MiB", HEAP_SIZE >> 20);
  size_t *block = (size_t *)(heap + used + HEAP_MARGIN);
  shadow_poison((uintptr_t)heap + used, total, POISON_GAP);
  shadow_clear((uintptr_t)block, size);
  used += total;
  block[-1] = size;
  block[-2] = (size_t)block;
  memory_fill(block, size);
  return block;
}

void __cureduce_free(size_t *block) {
  if (!block) return;
  if (!heap || (size_t)((char *)block - heap) - HEAP_MARGIN >= HEAP_SIZE - HEAP_MARGIN ||
      block[-2] != (size_t)block) {
    event(EVENT_UNDEFINED, "frees what is not a live heap block");
    return;
  }
  block[-2] = 0;
  shadow_poison((uintptr_t)block, block[-1], POISON_FREED);
}

/* C++'s operators new and delete, by their mangled names. */
ALIAS(_Znwm, __cureduce_malloc);
ALIAS(_Znam, __cureduce_malloc);
ALIAS(_ZdlPv, __cureduce_free);
ALIAS(_ZdaPv, __cureduce_free);
ALIAS(_ZdlPvm, __cureduce_free);
ALIAS(_ZdaPvm, __cureduce_free);
void *_ZnwmPv(size_t size, void *place) { return (void)size, place; }
ALIAS(_ZnamPv, _ZnwmPv);
