/* Records the values of a host program's expressions in the file that __CUREDUCE_HOST_TRACE names.
 * This must compile with any compiler and flags of the user's script, as C or as C++, and it must
 * not clash with the program's own declarations; so it includes no system header. */
#pragma once
#pragma GCC system_header

#include "host_trace_file.h"

#ifdef __cplusplus
extern "C" {
#endif

int __cureduce_open(const char *, int, ...) __asm__("open");
int __cureduce_close(int) __asm__("close");
void *__cureduce_mmap(void *, unsigned long, int, int, int, long) __asm__("mmap");

/* All of a program's translation units share these. */
__attribute__((weak)) struct __cureduce_host_trace *__cureduce_mapped;
__attribute__((weak)) unsigned __cureduce_started, __cureduce_counts[__CUREDUCE_MOST_PROBES];

static void __cureduce_start(void) {
  enum { READ_WRITE = 2, READABLE_AND_WRITABLE = 3, SHARED = 1 };
  struct __cureduce_host_trace *trace;
  unsigned i;
  int file = __cureduce_open(__CUREDUCE_HOST_TRACE, READ_WRITE);
  __cureduce_started = 1;
  if (file < 0) return;
  trace = (struct __cureduce_host_trace *)__cureduce_mmap(0, sizeof *trace, READABLE_AND_WRITABLE,
                                                          SHARED, file, 0);
  __cureduce_close(file);
  if ((long)trace == -1) return;
  if (trace->running) __cureduce_keep_moment(trace, __CUREDUCE_DEATH);
  trace->running = 1;
  trace->runs++;
  trace->clock = 0;
  for (i = 0; i < trace->probes; i++) trace->now[i].when = 0;
  __cureduce_mapped = trace;
}

/* See __cureduce_note(). It is odd, and so never 0. */
static unsigned __cureduce_chain = 1;

__attribute__((destructor)) static void __cureduce_end(void) {
  if (__cureduce_mapped && __cureduce_chain) __cureduce_mapped->running = 0;
}

__attribute__((no_sanitize("address", "undefined"))) static void
__cureduce_record(unsigned probe, unsigned long long bits, int zero, int kind) {
  struct __cureduce_host_trace *trace;
  struct __cureduce_slot *slot;
  unsigned share, count;
  unsigned short hash, *earlier;
  if (!__cureduce_started) __cureduce_start();
  if (!(trace = __cureduce_mapped)) return;

  slot = &trace->now[probe];
  if (slot->when && slot->bits != bits) trace->varies[probe] = 1;
  (zero ? trace->was_zero : trace->was_nonzero)[probe] = 1;
  slot->bits = bits;
  slot->kind = kind;
  slot->when = ++trace->clock;

  share = __CUREDUCE_HISTORY / trace->probes;
  if ((count = __cureduce_counts[probe]) >= share) return;
  __cureduce_counts[probe] = count + 1;
  hash = 1 + bits % 65521;
  earlier = &trace->history[probe * share + count];
  if (!*earlier) *earlier = hash;
  if (*earlier == hash) return;
  trace->varies[probe] = 1;
  __cureduce_keep_moment(trace, __CUREDUCE_DIFFERENCE);
  if (kind != 2) __cureduce_keep_moment(trace, __CUREDUCE_DECISION);
}

/* The code around a probe must be optimized much as it was, which a call that may write anywhere
 * would prevent. So these claim to be `const`. Each takes what the one before returned, and that
 * keeps the calls, and keeps them in order. */
__attribute__((noinline, const)) static unsigned
__cureduce_note(unsigned chain, unsigned probe, unsigned long long bits, int negative) {
  __cureduce_record(probe, bits, !bits, negative);
  return chain + 2 * __cureduce_started;
}

__attribute__((noinline, const)) static unsigned
__cureduce_note_real(unsigned chain, unsigned probe, double value) {
  unsigned long long bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  __cureduce_record(probe, bits, !(bits << 1), 2);
  return chain + 2 * __cureduce_started;
}

#ifdef __cplusplus
}
#endif

/* 8 is the class of floating types. */
#define __CUREDUCE_NOTE(probe, value)                                                              \
  (__cureduce_chain =                                                                              \
       __builtin_classify_type(value) == 8                                                         \
           ? __cureduce_note_real(__cureduce_chain, probe, (double)(value))                        \
           : __cureduce_note(__cureduce_chain, probe, (unsigned long long)(value), (value) < 0))

#ifdef __cplusplus

/* The probes are constexpr, since the expression may have to be. The optimizer must see through
 * them. */
template <class T>
__attribute__((always_inline)) static constexpr T __cureduce_probe(unsigned probe, T value) {
  return __builtin_is_constant_evaluated() ? value : (__CUREDUCE_NOTE(probe, value), value);
}

template <class T>
__attribute__((always_inline)) static constexpr T &__cureduce_place(unsigned probe, T &place) {
  return (void)__cureduce_probe(probe, place), place;
}

#else

#define __cureduce_probe(probe, expression)                                                        \
  __extension__({                                                                                  \
    __auto_type __cureduce_##probe = expression;                                                   \
    __CUREDUCE_NOTE(probe, __cureduce_##probe);                                                    \
    __cureduce_##probe;                                                                            \
  })

#define __cureduce_place(probe, place)                                                             \
  (*__extension__({                                                                                \
    __auto_type __cureduce_##probe = &place;                                                       \
    __CUREDUCE_NOTE(probe, *__cureduce_##probe);                                                   \
    __cureduce_##probe;                                                                            \
  }))

#endif
