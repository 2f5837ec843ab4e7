/* What can be told of a function from its code alone. */
#include "oracle/sides/ptx/parser.h"

/* A loop longer than this is taken to do more than wait. */
enum { WAIT_LOOP_LIMIT = 200 };

enum { READ_SLOTS = 5, ALL_SLOTS = 9 };

/* The slots that an instruction reads, and after those the ones that it writes. */
static guint32 *slot_at(Instruction *self, guint index) {
  return index < 4 ? &self->in[index] : index == 4 ? &self->base : &self->out[index - READ_SLOTS];
}

/* Whether the value that `load` reads decides a branch of the loop that ends at `last`. */
static gboolean decides_branch(Instruction *load, const Instruction *last) {
  g_autoptr(GHashTable) derived = g_hash_table_new(NULL, NULL);
  for (Instruction *at = load; at <= last; at++) {
    gboolean depends = at == load;
    for (guint i = 0; i < READ_SLOTS; i++)
      depends |= g_hash_table_contains(derived, GUINT_TO_POINTER(*slot_at(at, i)));
    if (!depends) continue;
    if (at->kind == KIND_BRANCH) return TRUE;
    for (guint i = 0; i < 4 && at->out[i]; i++)
      g_hash_table_add(derived, GUINT_TO_POINTER(at->out[i]));
  }
  return FALSE;
}

/* A loop waits if it stores nothing, and tests what it reads from memory that others change. */
static void mark_polls(PtxProgram *program, Instruction *first, Instruction *last) {
  for (const Instruction *at = first; at < last; at++)
    if (at->form->traits & TRAIT_STORES && at->space != SPACE_FRAME) return;
  for (Instruction *at = first; at < last; at++)
    if (at->flags & (FLAG_VOLATILE | FLAG_STRONG) && decides_branch(at, last)) {
      at->flags |= FLAG_POLLS;
      program->polls = TRUE;
    }
}

static gboolean swaps(const PtxProgram *program, const Function *function, const Instruction *at) {
  if (!ptx_is(at, "call")) return ptx_is(at, "atom.cas");
  guint64 callee = g_array_index(function->slots, Value, at->in[0]).bits - WINDOW_BASE(WINDOW_CODE);
  return callee / 16 < program->functions->len &&
         strstr(((Function *)program->functions->pdata[callee / 16])->name, "atomicCAS");
}

/* The usual loop around a compare-and-swap starts from a plain load, and checks what that gave. */
static void mark_seeds(const PtxProgram *program, const Function *function, Instruction *code,
                       guint length) {
  gboolean before_swap = FALSE;
  for (guint i = length; i-- > 0;) {
    if (before_swap) code[i].flags |= FLAG_SEEDS;
    before_swap |= code[i].kind == KIND_STEP && swaps(program, function, &code[i]);
  }
}

typedef struct {
  guint stretch; /* the straight run of code that first names it, counted from 1 */
  gboolean lasting;
  const Instruction *last_use;
  guint32 renamed;
} Life;

/* A register is short-lived if one straight run of code writes it and then has all its reads. */
static void find_lives(Instruction *code, guint length, Life *lives) {
  g_autofree guint8 *is_target = g_new0(guint8, length);
  for (guint i = 0; i < length; i++)
    if (code[i].kind == KIND_BRANCH && code[i].offset != 1) is_target[i + code[i].offset] = TRUE;
  for (guint i = 0, stretch = 1; i < length; i++) {
    stretch += is_target[i];
    for (guint j = 0; j < ALL_SLOTS; j++) {
      Life *life = &lives[*slot_at(&code[i], j)];
      if (life->stretch ? life->stretch != stretch : j < READ_SLOTS) life->lasting = TRUE;
      life->stretch = stretch;
      life->last_use = &code[i];
    }
  }
}

/* Unoptimized code has a register for each value. Sharing slots keeps its frames in the cache, and
 * leaves few that a call has to fill. */
static void share_slots(Function *function, Instruction *code, guint length) {
  GArray *slots = function->slots;
  g_autofree Life *lives = g_new0(Life, slots->len);
  find_lives(code, length, lives);
  for (guint i = 0; i < function->locals->len; i++)
    lives[g_array_index(function->locals, Local, i).slot].lasting = TRUE;
  guint count = 0;
  for (guint i = 0; i < slots->len; i++)
    if ((lives[i].lasting |= i < SLOT_FIRST_FREE))
      g_array_index(slots, Value, lives[i].renamed = count++) = g_array_index(slots, Value, i);
  g_autofree guint32 *spare = g_new(guint32, slots->len);
  guint spare_count = 0;
  g_array_set_size(slots, count);
  for (guint i = 0; i < function->locals->len; i++) {
    guint32 *slot = &g_array_index(function->locals, Local, i).slot;
    *slot = lives[*slot].renamed;
  }

  for (Instruction *at = code; at < code + length; at++) {
    Life *used[ALL_SLOTS];
    for (guint j = 0; j < ALL_SLOTS; j++) {
      Life *life = used[j] = &lives[*slot_at(at, j)];
      if (!life->lasting && !life->renamed)
        life->renamed = spare_count ? spare[--spare_count] : count++;
      *slot_at(at, j) = life->renamed;
    }
    for (guint j = 0; j < ALL_SLOTS; j++)
      if (!used[j]->lasting && used[j]->last_use == at) {
        spare[spare_count++] = used[j]->renamed;
        used[j]->last_use = NULL;
      }
  }
  function->slot_count = count;
}

void ptx_flow_finish(PtxProgram *program, Function *function) {
  Instruction *code = ptx_instruction(program, function->entry);
  guint length = function->length;
  for (Instruction *at = code; program->communicates && at < code + length; at++)
    if (at->kind == KIND_BRANCH && at->offset < 0 && at->offset > -WAIT_LOOP_LIMIT)
      mark_polls(program, at + at->offset, at);
  mark_seeds(program, function, code, length);
  share_slots(function, code, length);
}
