/* The functions that code built with -fsanitize=address calls, in version 8 of that interface.
 *
 * Since they see every load, they also find loads of unset memory. A load is unset if it finds the
 * fill pattern in both runs: until the first such load, the two runs compute the same values in the
 * same order. */
#include "server.h"

#include <stdlib.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* A thread that loads this often without a pause may be spinning on a flag. */
enum { LOADS_PER_TURN = 1 << 16 };

static uint64_t loads;

static void report_access(const char *verb, uintptr_t address, size_t size) {
  for (uintptr_t end = address + size; address < end; address++) {
    int8_t shadow = *SHADOW(address);
    if (shadow == 0 || (int8_t)(address % 8) < shadow) continue;
    switch ((uint8_t)shadow) {
    case POISON_RETURNED:
      return event(EVENT_UNDEFINED, "%s a variable of a function that has returned", verb);
    case POISON_OUT_OF_SCOPE:
      return event(EVENT_UNDEFINED, "%s a variable whose scope has ended", verb);
    case POISON_FREED: return event(EVENT_UNDEFINED, "%s freed memory", verb);
    default:
      if (!event_find(EVENT_OUT_OF_BOUNDS)) memory_report(verb, address);
      return;
    }
  }
}

INLINE void check_bounds(const char *verb, uintptr_t address, size_t size) {
  if (size > 16 || (*SHADOW(address) | *SHADOW(address + size - 1)))
    report_access(verb, address, size);
}

/* A load has found the fill pattern. The first run records its number, and the second reports an
 * event if that number was recorded. */
static void suspect(EventKind kind) {
  static uint64_t next;
  Suspects *suspects = run.suspects;
  if (run.number == 0) {
    if (suspects->count < SUSPECT_LIMIT) suspects->loads[suspects->count++] = loads;
    return;
  }
  while (next < suspects->count && suspects->loads[next] < loads) next++;
  if (next < suspects->count && suspects->loads[next] == loads)
    event(kind, kind == EVENT_UNSET_USE ? "uses a value that was never set"
                                        : "reads a value that was never set");
}

INLINE void check_value(EventKind kind, uintptr_t address, size_t size) {
  const uint8_t *bytes = (const uint8_t *)address;
  loads++;
  uint8_t first = bytes[0];
  if (first != VARIABLE_FILLS[run.number] && first != BUFFER_FILLS[run.number]) return;
  if (size >= 2 && bytes[1] != first) return;
  if (size >= 4 && (bytes[2] != first || bytes[3] != first)) return;
  suspect(kind);
}

void __cureduce_read(const volatile void *address, size_t size, int strict) {
  check_value(strict ? EVENT_UNSET_USE : EVENT_UNSET_LOAD, (uintptr_t)address, size);
}

INLINE void check_load(uintptr_t address, size_t size) {
  if (++run.loads_in_turn > LOADS_PER_TURN) threads_yield();
  check_bounds("reads", address, size);
  check_value(EVENT_UNSET_LOAD, address, size);
}

static void note_store(uintptr_t address) {
  const MemoryImage *images = (const MemoryImage *)(run.request + 1);
  for (uint32_t i = 0; i < run.request->allocations && i < 64; i++)
    if (address - (uintptr_t)run.allocations[i] < images[i].size)
      run.report->stored_to |= (uint64_t)1 << i;
}

INLINE void check_store(uintptr_t address, size_t size) {
  if (run.allocations) note_store(address);
  check_bounds("writes", address, size);
  if ((in_library(address) || run.protected_locals) && memory_is_protected(address))
    event(EVENT_UNDEFINED, "writes to a constant");
}

#define ACCESS(size)                                                                               \
  void __asan_load##size##_noabort(uintptr_t address) { check_load(address, size); }               \
  void __asan_store##size##_noabort(uintptr_t address) { check_store(address, size); }
ACCESS(1)
ACCESS(2)
ACCESS(4)
ACCESS(8)
ACCESS(16)

void __asan_loadN_noabort(uintptr_t address, size_t size) {
  if (size) check_load(address, size);
}

void __asan_storeN_noabort(uintptr_t address, size_t size) {
  if (size) check_store(address, size);
}

void *__asan_memmove(void *to, const void *from, size_t size) {
  __asan_loadN_noabort((uintptr_t)from, size);
  __asan_storeN_noabort((uintptr_t)to, size);
  return memmove(to, from, size);
}

/* Assigning a struct to itself is a copy between equal addresses, and is fine. */
void *__asan_memcpy(void *to, const void *from, size_t size) {
  if (to != from && (size_t)labs((char *)to - (const char *)from) < size)
    event(EVENT_UNDEFINED, "copies between ranges that overlap");
  return __asan_memmove(to, from, size);
}

void *__asan_memset(void *to, int byte, size_t size) {
  __asan_storeN_noabort((uintptr_t)to, size);
  return memset(to, byte, size);
}

ALIAS(__cureduce_memcpy, __asan_memcpy);
ALIAS(__cureduce_memset, __asan_memset);

typedef struct {
  uintptr_t address, size, padded_size;
  const char *name;
  uintptr_t unused[4];
} Global;

void __asan_register_globals(const Global *globals, size_t count) {
  for (const Global *global = globals; global < globals + count; global++) {
    shadow_poison(global->address, global->padded_size, POISON_GAP);
    shadow_clear(global->address, global->size);
    memory_add_variable(global->name, global->address, global->size);
  }
}

void __asan_register_elf_globals(void *done, const Global *start, const Global *end) {
  (void)done;
  __asan_register_globals(start, end - start);
}

/* Variables whose address is taken live in frames that we hand out, so that they stay poisoned
 * after their function returns, and start out with the run's fill pattern. Frames of class n have
 * 64 << n bytes. A function frees its frame by clearing the flag that the frame's last word points
 * to. */
int __asan_option_detect_stack_use_after_return = 1;

enum { FRAME_CLASSES = 11, FRAME_AREA = 1 << 28, FEWEST_FRAMES = 32 };

typedef struct {
  char *frames, *busy;
  size_t count, next;
} FramePool;

static char **frame_flag(uintptr_t frame, int class) {
  return (char **)(frame + (64 << class)) - 1;
}

static uintptr_t frame_new(int class, size_t size) {
  static FramePool pools[FRAME_CLASSES];
  FramePool *pool = &pools[class];
  size_t stride = 64 << class;
  if (!pool->frames)
    *pool =
        (FramePool){memory_map(FRAME_AREA, 'l'), calloc(FRAME_AREA / stride, 1), FEWEST_FRAMES, 0};
  /* Frames are used in turn, so that a freed one stays poisoned for as long as possible. */
  for (size_t tries = 0; pool->busy[pool->next = (pool->next + 1) & (pool->count - 1)];) {
    if (++tries < pool->count / 2) continue;
    if (2 * pool->count * stride > FRAME_AREA) return 0;
    pool->next = pool->count;
    pool->count *= 2;
  }
  uintptr_t frame = (uintptr_t)pool->frames + pool->next * stride;
  shadow_clear(frame, stride);
  memory_fill((void *)frame, size);
  *(*frame_flag(frame, class) = &pool->busy[pool->next]) = true;
  return frame;
}

#define FRAMES(class)                                                                              \
  uintptr_t __asan_stack_malloc_##class(size_t size) { return frame_new(class, size); }            \
  void __asan_stack_free_##class(uintptr_t frame, size_t size) {                                   \
    shadow_poison(frame, size, POISON_RETURNED);                                                   \
    **frame_flag(frame, class) = false;                                                            \
  }
FRAMES(0)
FRAMES(1)
FRAMES(2)
FRAMES(3)
FRAMES(4)
FRAMES(5)
FRAMES(6)
FRAMES(7)
FRAMES(8)
FRAMES(9)
FRAMES(10)

void __asan_poison_stack_memory(uintptr_t address, size_t size) {
  shadow_poison(address, size, POISON_OUT_OF_SCOPE);
}

void __asan_unpoison_stack_memory(uintptr_t address, size_t size) { shadow_clear(address, size); }

#define SET_SHADOW(value)                                                                          \
  void __asan_set_shadow_##value(void *shadow, size_t size) { memset(shadow, 0x##value, size); }
SET_SHADOW(00)
SET_SHADOW(f1)
SET_SHADOW(f2)
SET_SHADOW(f3)
SET_SHADOW(f5)
SET_SHADOW(f8)

void __asan_init(void) {}
ALIAS(__asan_version_mismatch_check_v8, __asan_init);
ALIAS(__asan_unregister_globals, __asan_init);
ALIAS(__asan_unregister_elf_globals, __asan_init);
ALIAS(__asan_before_dynamic_init, __asan_init);
ALIAS(__asan_after_dynamic_init, __asan_init);
ALIAS(__asan_handle_no_return, __asan_init);
ALIAS(__asan_alloca_poison, __asan_init);
ALIAS(__asan_allocas_unpoison, __asan_init);
ALIAS(__asan_poison_cxx_array_cookie, __asan_init);
size_t __asan_load_cxx_array_cookie(const size_t *cookie) { return *cookie; }
