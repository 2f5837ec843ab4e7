/* The server runs a kernel that the host compiler has built as a shared library, in a fork of
 * itself for each run. It is also the run-time library of the compiler's ASan and UBSan
 * instrumentation: the real ones would take longer to link and to start than a kernel takes to run,
 * and know nothing of threads, buffers or unset values.
 *
 * Instrumented code passes no context, so the state of a run is global. It ends with the fork. */
#pragma once

#include "protocol.h"
#include "services.h"

#include <stdbool.h>
#include <stddef.h>

#define NORETURN __attribute__((noreturn))
#define PRINTF(format_at) __attribute__((format(printf, format_at, format_at + 1)))
#define ALIAS(name, target) __typeof__(target) name __attribute__((alias(#target)))
#define NO_THREAD UINT64_MAX

/* The loads of the first run that found a fill pattern, each by its number among all loads. */
enum { SUSPECT_LIMIT = 1 << 22 };
typedef struct {
  uint64_t count;
  uint64_t loads[SUSPECT_LIMIT];
} Suspects;

typedef struct {
  const ServerRequest *request;
  int number; /* which run this is */
  RunReport *report;
  Suspects *suspects;
  uintptr_t library_base, library_end;
  uint64_t thread; /* the running one */
  uint32_t loads_in_turn;
  uint32_t protected_locals;
  char *printed;      /* has room for the request's print_limit and a NUL */
  char **allocations; /* their addresses, while stores to them are to be noted; else NULL */
} RunState;

extern RunState run;

static inline bool in_library(uintptr_t address) {
  return run.library_base <= address && address < run.library_end;
}

/* events.c */

/* Records an event at the running thread's place, and ends the run if the request says so. */
void event(EventKind kind, const char *format, ...) PRINTF(2);

/* This run's event of a kind, or NULL. */
const Event *event_find(EventKind kind);

/* Ends the fork. FATAL records an event first. */
NORETURN void end_run(void);
#define FATAL(...) (event(__VA_ARGS__), end_run())

/* Turns crashes and the timeout into events. */
void watch_signals(void);

/* memory.c */

/* ASan's shadow has a byte for every 8: 0 if all may be used, 1 to 7 if that many, else a Poison.
 */
#if defined(__x86_64__)
#define SHADOW_OFFSET 0x7fff8000ul
#define SHADOW_SIZE (1ul << 44)
#elif defined(__aarch64__)
#define SHADOW_OFFSET (1ul << 36)
#define SHADOW_SIZE (1ul << 45)
#endif
#define SHADOW(address) ((int8_t *)(((uintptr_t)(address) >> 3) + SHADOW_OFFSET))

typedef enum {
  POISON_RETURNED = 0xf5,
  POISON_OUT_OF_SCOPE = 0xf8,
  POISON_GAP = 0xfa,
  POISON_FREED = 0xfd,
} Poison;

/* Maps the shadow. Returns whether it could. */
bool shadow_reserve(void);
/* Mark bytes as unusable, or as usable. Both take an address that is a multiple of 8. */
void shadow_poison(uintptr_t address, size_t size, Poison poison);
void shadow_clear(uintptr_t address, size_t size);

/* Zeroed memory far from all other, for a state space as __cureduce_space() names them. */
char *memory_map(size_t size, int space);

/* The same for one object, with poison around it. Borrows the name. */
char *memory_object(const char *name, size_t size, size_t element_size, int space);

/* Names a variable of the library. */
void memory_add_variable(const char *name, uintptr_t address, size_t size);

/* Makes bytes unset, by giving them this run's fill pattern. */
void memory_fill(void *address, size_t size);

/* Makes all shared memory unset. */
void memory_begin_block(void);

/* Whether an address lies in a variable that __cureduce_protect() has declared. */
bool memory_is_protected(uintptr_t address);

/* Whether an address lies in the heap or in dynamic shared memory, which may hold any type. */
bool memory_is_untyped(uintptr_t address);

/* Reports an access that is not within an object. */
void memory_report(const char *verb, uintptr_t address);

/* address.c */

/* What the compiler calls before an access through a pointer. */
void __asan_loadN_noabort(uintptr_t address, size_t size);
void __asan_storeN_noabort(uintptr_t address, size_t size);

/* threads.c */

/* Runs every thread of the launch, and returns when all have ended. */
void threads_run(void (*kernel)(void **), void **arguments);

/* Lets the other threads of the block run. */
void threads_yield(void);

/* Whether an address lies in the running thread's stack, or in the guard below it. */
bool threads_stack_holds(uintptr_t address);
bool threads_stack_overflows(uintptr_t address);

/* Whether the running block may be waiting for one that has not begun. */
bool threads_may_await_block(void);

/* The index of the running block in the grid. */
uint64_t threads_block_number(void);
