/* Finds accesses that conflict and are not ordered (see order.h).
 *
 * Each piece of memory remembers two reads and two writes: the latest, and of the earlier ones that
 * which is least likely to be ordered before whatever comes next. A race that it reports is real,
 * and it misses one only where three or more threads synchronize in different subsets. */
#pragma once

#include "oracle/ptx/memory.h"

/* How an access is made. */
typedef enum {
  MANNER_PLAIN,
  MANNER_SEED,     /* a plain read that does not race with a swap */
  MANNER_VOLATILE, /* races with its like, but with none of those below */
  MANNER_STRONG,   /* an atomic load or store, or a volatile one that serves as a flag */
  MANNER_ATOMIC,
  MANNER_SWAP,
} Manner;

/* Turns the checks on, or gives up if the launch is too large for them. */
void ptx_race_start(Run *run);

void ptx_race_read(const Instruction *instruction, Thread *thread, const Span *span, guint size,
                   Manner manner);

/* To be called before the up to 8 bytes of `value` are stored. */
void ptx_race_write(const Instruction *instruction, Thread *thread, const Span *span, guint size,
                    const Value *value, Manner manner);

/* Forgets all accesses to a region. */
void ptx_race_forget(Region *region);
void ptx_race_free(Region *region);
