/* Finds the loads by which threads synchronize, so that the race check does not report them: those
 * that a spin loop waits on, and those that give a compare-and-swap its first guess. */
#include "oracle/sides/ptx/parser.h"

/* A loop longer than this is taken to do more than wait. */
enum { WAIT_LOOP_LIMIT = 200 };

/* Whether the value that `load` reads decides a branch of the loop that ends at `last`. */
static gboolean decides_branch(Instruction *load, const Instruction *last) {
  g_autoptr(GHashTable) derived = g_hash_table_new(NULL, NULL);
  for (Instruction *at = load; at <= last; at++) {
    gboolean depends = at == load;
    for (guint i = 0; i < READ_SLOTS; i++)
      depends |= g_hash_table_contains(derived, GUINT_TO_POINTER(*ptx_slot_at(at, i)));
    if (!depends) continue;
    if (at->kind == KIND_BRANCH) return TRUE;
    for (guint i = 0; i < 4 && at->out[i]; i++)
      g_hash_table_add(derived, GUINT_TO_POINTER(at->out[i]));
  }
  return FALSE;
}

/* Marks the loads of a spin loop: one that stores nothing, and branches on a volatile or atomic
 * load. */
static void mark_polls(PtxProgram *program, Instruction *first, Instruction *last) {
  for (const Instruction *at = first; at < last; at++)
    if (at->form->traits & TRAIT_STORES && at->space != SPACE_FRAME) return;
  for (Instruction *at = first; at < last; at++)
    if (at->flags & (FLAG_VOLATILE | FLAG_STRONG) && decides_branch(at, last)) {
      at->flags |= FLAG_POLLS;
      program->polls = TRUE;
    }
}

static gboolean swaps(const PtxProgram *program, const PtxFunction *function,
                      const Instruction *at) {
  if (!ptx_is(at, "call")) return ptx_is(at, "atom.cas");
  guint64 callee =
      g_array_index(function->slots, PtxValue, at->in[0]).bits - WINDOW_BASE(WINDOW_CODE);
  return callee / 16 < program->functions->len &&
         strstr(((PtxFunction *)program->functions->pdata[callee / 16])->name, "atomicCAS");
}

/* Marks all that comes before a compare-and-swap. The usual loop around one starts from a plain
 * load, and the swap checks what that gave. */
static void mark_cas_guesses(const PtxProgram *program, const PtxFunction *function,
                             Instruction *code, guint length) {
  gboolean before_swap = FALSE;
  for (guint i = length; i-- > 0;) {
    if (before_swap) code[i].flags |= FLAG_CAS_GUESS;
    before_swap |= code[i].kind == KIND_STEP && swaps(program, function, &code[i]);
  }
}

void ptx_mark_sync_loads(PtxProgram *program, const PtxFunction *function) {
  Instruction *code = ptx_instruction(program, function->entry);
  for (Instruction *at = code; program->communicates && at < code + function->length; at++)
    if (at->kind == KIND_BRANCH && at->offset < 0 && at->offset > -WAIT_LOOP_LIMIT)
      mark_polls(program, at + at->offset, at);
  mark_cas_guesses(program, function, code, function->length);
}
