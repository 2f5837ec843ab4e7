#include "oracle/sides/ptx/interpret.h"

#include "oracle/sides/ptx/slice.h"
#include "oracle/sides/ptx/source_checks.h"

/* For each bit, whether some choice of the unset inputs changes the output of `lop3`. */
static guint64 unset_by_table(const Instruction *self, Thread *thread,
                              const PtxValue *const in[4]) {
  guint64 some = 0, all = ~0ULL;
  for (guint flips = 0; flips < 8; flips++) {
    guint64 bits[3];
    for (guint i = 0; i < 3; i++) bits[i] = in[i]->bits ^ (flips >> i & 1 ? in[i]->unset : 0);
    guint64 result = self->compute(self, thread, bits[0], bits[1], bits[2], in[3]->bits);
    some |= result;
    all &= result;
  }
  return some ^ all;
}

/* An instruction that only moves bits moves their shadows the same way. */
static guint64 unset_by_moves(const Instruction *self, Thread *thread, const PtxValue *const in[4],
                              guint moved) {
  guint64 bits[4];
  for (guint i = 0; i < 4; i++) {
    if (i >= moved && in[i]->unset) return ~0ULL;
    bits[i] = i < moved ? in[i]->unset : in[i]->bits;
  }
  return self->compute(self, thread, bits[0], bits[1], bits[2], bits[3]);
}

guint64 ptx_unset_bits(const Instruction *self, Thread *thread, const PtxValue *const in[4]) {
  const PtxValue *a = in[0], *b = in[1];
  guint64 any = a->unset | b->unset | in[2]->unset | in[3]->unset;
  switch (self->form->unset) {
  case UNSET_UPWARD: return any | -any;
  case UNSET_BITWISE: return any;
  case UNSET_AND: return any & (a->bits | a->unset) & (b->bits | b->unset);
  case UNSET_OR: return any & (~a->bits | a->unset) & (~b->bits | b->unset);
  case UNSET_TABLE: return unset_by_table(self, thread, in);
  case UNSET_MOVES_1: return unset_by_moves(self, thread, in, 1);
  case UNSET_MOVES_2: return unset_by_moves(self, thread, in, 2);
  case UNSET_MOVES_4: return unset_by_moves(self, thread, in, 4);
  default: return ~0ULL;
  }
}

G_GNUC_NO_INLINE static void compute_unset(const Instruction *self, Thread *thread) {
  const PtxValue *in[4];
  PtxValue result = {.origin = ptx_place(thread, self)};
  for (guint i = 4; i-- > 0;) {
    in[i] = &thread->registers[self->in[i]];
    if (in[i]->unset && in[i]->origin) result.origin = in[i]->origin;
  }
  result.bits = self->compute(self, thread, in[0]->bits, in[1]->bits, in[2]->bits, in[3]->bits);
  result.bits &= self->mask;
  result.unset = ptx_unset_bits(self, thread, in) & self->mask;
  thread->registers[self->out[0]] = result;
  thread->run->outcome->reads_unset = TRUE;
}

PTX_INLINE void compute(const Instruction *self, Thread *thread, PtxValue *registers) {
  const PtxValue *a = &registers[self->in[0]], *b = &registers[self->in[1]];
  const PtxValue *c = &registers[self->in[2]], *d = &registers[self->in[3]];
  if (G_UNLIKELY(a->unset | b->unset | c->unset | d->unset)) {
    compute_unset(self, thread);
    return;
  }
  guint64 bits = self->compute(self, thread, a->bits, b->bits, c->bits, d->bits);
  PtxValue *result = &registers[self->out[0]];
  result->bits = bits & self->mask;
  result->unset = 0;
}

PTX_INLINE void move(const Instruction *self, Thread *thread, PtxValue *registers) {
  const PtxValue *from = &registers[self->in[0]];
  PtxValue *to = &registers[self->out[0]];
  if (G_UNLIKELY(from->unset)) to->origin = from->origin ? from->origin : ptx_place(thread, self);
  to->bits = from->bits & self->mask;
  to->unset = from->unset & self->mask;
}

PTX_INLINE gboolean interpret(Thread *thread, Slicer *slicer, SourceChecks *checks) {
  PtxRun *run = thread->run;
  const Instruction *at = thread->next;
  PtxValue *registers = thread->registers;
  guint64 steps = run->steps;
  for (;;) {
    if (slicer) ptx_slicer_see(slicer, at, thread);
    if (checks) ptx_checks_see(checks, at, thread);
    steps += at->weight;
    if (at->kind == KIND_COMPUTE) {
      compute(at++, thread, registers);
      continue;
    }
    if (at->kind == KIND_MOVE) {
      move(at++, thread, registers);
      continue;
    }
    if (at->kind == KIND_BRANCH) {
      if (ptx_use(thread, at, at->in[0], "decides a branch") == at->mask) {
        at++;
        continue;
      }
      at += at->offset;
    } else {
      if (!(at = at->step(at, thread))) break;
      registers = thread->registers;
    }
    if (G_UNLIKELY(steps >= run->pause)) {
      thread->next = at;
      break;
    }
  }
  run->steps = steps;
  return at != NULL;
}

gboolean ptx_interpret(Thread *thread) {
  const PtxRun *run = thread->run;
  return run->slicer || run->checks ? interpret(thread, run->slicer, run->checks)
                                    : interpret(thread, NULL, NULL);
}
