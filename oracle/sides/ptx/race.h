/* The race check: finds accesses that conflict and are not ordered (see happens_before.h).
 *
 * Each cell of memory remembers two reads and two writes: the latest, and the earlier one that is
 * least likely to be ordered before whatever comes next. A race that it reports is real, and it
 * misses one only where three or more threads synchronize in different subsets. */
#pragma once

#include "oracle/sides/ptx/region.h"

/* How an access is made. */
typedef enum {
  ACCESS_KIND_PLAIN,
  ACCESS_KIND_CAS_GUESS, /* a plain read that does not race with a compare-and-swap */
  ACCESS_KIND_VOLATILE,  /* races with other volatile accesses, but not with those below */
  ACCESS_KIND_STRONG,    /* an atomic load or store, or a volatile one that serves as a flag */
  ACCESS_KIND_ATOMIC,
  ACCESS_KIND_SWAP,
} AccessKind;

/* Turns the check on, or ends the run as unsupported if the launch is too large for it. */
void ptx_race_start(PtxRun *run);

/* Checks and records a read of a region. */
void ptx_race_read(const Instruction *instruction, Thread *thread, const MemoryView *view,
                   guint size, AccessKind access_kind);

/* Checks and records a write. Must be called before the up to 8 bytes of `value` are stored. */
void ptx_race_write(const Instruction *instruction, Thread *thread, const MemoryView *view,
                    guint size, const PtxValue *value, AccessKind access_kind);

/* Forgets all accesses to a region. */
void ptx_race_forget(PtxRegion *region);

/* Frees a region's record of accesses. */
void ptx_race_free(PtxRegion *region);
