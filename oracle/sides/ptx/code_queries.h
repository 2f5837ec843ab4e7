/* Questions about parsed instructions, for the parts that analyze a program or observe its run. */
#pragma once

#include "oracle/sides/ptx/form.h"

/* Whether an instruction chooses among several to go on with. */
static inline gboolean ptx_branches(const Instruction *at) {
  return at->kind == KIND_BRANCH ? at->in[0] != SLOT_ZERO
                                 : at->kind == KIND_STEP && ptx_is(at, "brx.idx");
}

/* How many instructions may come next within the function; none after its end. */
guint ptx_successor_count(const Instruction *at);

/* The distance to one of those. */
gint64 ptx_successor(const Instruction *at, guint index);

/* Whether it is a load; whether an asynchronous copy; and whether that, a store or an atomic. */
static inline gboolean ptx_reads(const Instruction *at) {
  return ptx_is(at, "ld") || ptx_is(at, "ldu");
}

static inline gboolean ptx_copies(const Instruction *at) {
  return strchr(at->form->operands, 'n') != NULL;
}

static inline gboolean ptx_writes(const Instruction *at) {
  return at->kind == KIND_STEP &&
         (at->form->traits & TRAIT_STORES || at->form->compute || ptx_copies(at));
}

/* The function that an instruction of `caller` calls by name, or NULL. */
const PtxFunction *ptx_direct_callee(const PtxProgram *program, const PtxFunction *caller,
                                     const Instruction *at);

/* Whether it calls printf(). */
gboolean ptx_prints(const PtxProgram *program, const PtxFunction *caller, const Instruction *at);
