/* The objects of a run: where they are, and what they hold at its end. */
#pragma once

#include "oracle/ptx/machine.h"

/* The bytes that an access reaches. */
typedef struct {
  guint8 *bytes;
  guint8 *unset;  /* NULL if all are set */
  Region *region; /* NULL in local memory */
} Span;

/* Makes the program's variables and the launch's allocations, and passes the arguments. */
void ptx_memory_start(Run *run, const Function *kernel);

/* Reports unset values that reached a result, and hands the memory over to the outcome. */
void ptx_memory_finish(Run *run);
void ptx_memory_free(Run *run);

/* Gives a new or used block fresh shared memory. */
void ptx_memory_start_block(Run *run, Block *block);
void ptx_memory_free_block(Run *run, Block *block);

/* The generic address of one in `space`. */
static inline guint64 ptx_generic(Space space, guint64 address) {
  return space == SPACE_SHARED ? WINDOW_BASE(WINDOW_SHARED) | (guint32)address : address;
}

/* The object that a generic address belongs to, inside its bounds or not. NULL if there is none,
 * and for local memory. */
Region *ptx_memory_region(Thread *thread, guint64 address);

/* An access to check. Its size is a power of two, to which its address must be aligned. */
typedef struct {
  guint64 address; /* generic */
  guint size;
  Space space; /* that the instruction names */
  gboolean writes;
} Access;

/* Finds the bytes of an access, or reports why there are none and returns FALSE. */
gboolean ptx_memory_locate(const Instruction *instruction, Thread *thread, const Access *access,
                           Span *span);

/* Notes that unset bits are being stored at `span`, and gives it a shadow if it has none. */
void ptx_memory_spoil(const Instruction *instruction, Thread *thread, Span *span, guint size,
                      const Value *value);

/* Notes who writes to a region that has `writers`. */
void ptx_memory_note_writer(const Thread *thread, const Span *span, guint size);

/* "u[32]", or "byte 12 of tile" where the type is unknown. */
char *ptx_memory_describe(const Region *region, gint64 offset);

/* Reads and writes 1, 2, 4 or 8 bytes. */
static inline guint64 ptx_get(const guint8 *from, guint size) {
  guint16 half;
  guint32 word;
  guint64 whole;
  if (size == 4) return memcpy(&word, from, 4), word;
  if (size == 8) return memcpy(&whole, from, 8), whole;
  return size == 1 ? *from : (memcpy(&half, from, 2), half);
}

static inline void ptx_put(guint8 *to, guint size, guint64 bits) {
  if (size == 4)
    memcpy(to, &bits, 4);
  else if (size == 8)
    memcpy(to, &bits, 8);
  else if (size == 2)
    memcpy(to, &bits, 2);
  else
    *to = bits;
}
