/* The objects of a run: where they are, and what they hold at its end. */
#pragma once

#include "oracle/sides/ptx/machine.h"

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

/* The region of an allocation. That of a variable is the variable's own, if the code has it. */
Region *ptx_memory_allocation(const Run *run, guint index);

/* Gives a new or used block fresh shared memory. */
void ptx_memory_start_block(Run *run, Block *block);
void ptx_memory_free_block(Run *run, Block *block);

/* Gives a variable its bytes, on their first use; or gives up and returns FALSE. */
gboolean ptx_memory_instantiate(Run *run, Region *region);

/* Notes that unset bits are being stored at `span`, and gives it a shadow if it has none. */
void ptx_memory_spoil(const Instruction *instruction, Thread *thread, Span *span, guint size,
                      const Value *value);

/* Notes who writes to a region that has `writers`. */
void ptx_memory_note_writer(const Thread *thread, const Span *span, guint size);

static inline gsize ptx_element_size(const Region *region) {
  const Type *element = region->allocation->element;
  return element && element->size ? element->size : 1;
}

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
