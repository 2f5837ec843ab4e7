/* The memory of a run: sets up its regions from the program and the launch, and hands their final
 * contents to the outcome. */
#pragma once

#include "oracle/sides/ptx/region.h"

/* Makes the program's variables and the launch's allocations, and passes the arguments. */
void ptx_memory_start(PtxRun *run, const PtxFunction *kernel);

/* Reports unset values that reached a result, and hands the memory over to the outcome. */
void ptx_memory_finish(PtxRun *run);
void ptx_memory_free(PtxRun *run);

/* The region of an allocation. That of a variable is the variable's own, if the code has it. */
PtxRegion *ptx_memory_allocation(const PtxRun *run, guint index);

/* Gives a new or used block fresh shared memory. */
void ptx_memory_start_block(PtxRun *run, Block *block);
void ptx_memory_free_block(PtxRun *run, Block *block);

/* Notes that unset bits are being stored at `view`, and gives its region an `unset` array if it has
 * none. */
void ptx_memory_note_unset_store(const Instruction *instruction, Thread *thread, MemoryView *view,
                                 guint size, const PtxValue *value);

/* For a run that trusts libraries: the bits, among `size` bytes at `offset` into a view, of shared
 * memory to which no unset value was stored. Those that are unset were never written. */
guint64 ptx_memory_never_written(const MemoryView *view, guint offset, guint size);

/* Notes which thread writes to a region that has `writers`. */
void ptx_memory_note_writer(const Thread *thread, const MemoryView *view, guint size);
