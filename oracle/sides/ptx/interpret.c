#include "oracle/sides/ptx/interpret.h"

#include "oracle/sides/ptx/bound_tracker.h"
#include "oracle/sides/ptx/slice.h"
#include "oracle/sides/ptx/source_checks.h"
#include "oracle/sides/ptx/unset_bits.h"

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

PTX_INLINE gboolean interpret(Thread *thread, gboolean observed) {
  PtxRun *run = thread->run;
  const Instruction *at = thread->next;
  PtxValue *registers = thread->registers;
  guint64 steps = run->steps;
  for (;;) {
    if (observed && run->slicer) ptx_slicer_see(run->slicer, at, thread);
    if (observed && run->tracker) ptx_tracker_see(run->tracker, at, thread);
    if (observed && run->checks) ptx_checks_see(run->checks, at, thread);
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
  return run->slicer || run->tracker || run->checks ? interpret(thread, TRUE)
                                                    : interpret(thread, FALSE);
}
