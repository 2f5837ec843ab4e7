/* Finds accesses that conflict and are not ordered (see order.h).
 *
 * Each piece of memory remembers two reads and two writes: the latest, and of the earlier ones that
 * which is least likely to be ordered before whatever comes next. A race that it reports is real,
 * and it misses one only where three or more threads synchronize in different subsets. */
#pragma once

#include "oracle/sides/ptx/memory.h"

/* How an access is made. */
typedef enum {
  ACCESS_KIND_PLAIN,
  ACCESS_KIND_SEED,     /* a plain read that does not race with a swap */
  ACCESS_KIND_VOLATILE, /* races with its like, but with none of those below */
  ACCESS_KIND_STRONG,   /* an atomic load or store, or a volatile one that serves as a flag */
  ACCESS_KIND_ATOMIC,
  ACCESS_KIND_SWAP,
} AccessKind;

/* Turns the checks on, or gives up if the launch is too large for them. */
void ptx_race_start(Run *run);

void ptx_race_read(const Instruction *instruction, Thread *thread, const Span *span, guint size,
                   AccessKind access_kind);

/* To be called before the up to 8 bytes of `value` are stored. */
void ptx_race_write(const Instruction *instruction, Thread *thread, const Span *span, guint size,
                    const Value *value, AccessKind access_kind);

/* Forgets all accesses to a region. */
void ptx_race_forget(Region *region);
void ptx_race_free(Region *region);
