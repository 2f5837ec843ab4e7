/* Barriers that live in shared memory, as behind `cuda::barrier` and `cuda::pipeline`. Their layout
 * is opaque: here it is the parity of the phase, the arrivals that a phase expects, and those that
 * this one still waits for. Counting bytes, for bulk copies, is not supported. */
#include "oracle/sides/ptx/access.h"
#include "oracle/sides/ptx/happens_before.h"

enum { COUNT_BITS = 20, PHASE_SHIFT = 63 };

static guint64 pending(guint64 state) { return state & ptx_ones(COUNT_BITS); }
static guint64 expected(guint64 state) { return pending(state >> COUNT_BITS); }

static guint64 make_state(guint64 phase, guint64 expects, guint64 waits_for) {
  return phase << PHASE_SHIFT | pending(expects) << COUNT_BITS | pending(waits_for);
}

PTX_COMPUTE(set_up) { return make_state(0, b, b); }
PTX_COMPUTE(unchanged) { return a; }
PTX_COMPUTE(count_pending) { return pending(a); }

/* `detail` is TRUE if later phases are to do without these arrivals. */
PTX_COMPUTE(count_down) {
  guint64 phase = a >> PHASE_SHIFT, expects = expected(a) - (self->form->detail ? b : 0);
  return pending(a) > b ? make_state(phase, expects, pending(a) - b)
                        : make_state(!phase, expects, expects);
}

static guint64 update(const Instruction *self, Thread *thread, Compute *operation, guint64 operand,
                      guint64 *address) {
  PtxValue old = ptx_access_update(self, thread, operation, operand, address);
  if (old.unset && operation != set_up) ptx_report_unset(thread, self, &old, "is a barrier");
  return old.bits;
}

static const Instruction *initialize(const Instruction *self, Thread *thread) {
  guint64 address;
  update(self, thread, set_up, ptx_use(thread, self, self->in[0], "is a count"), &address);
  return self + 1;
}

static const Instruction *arrive_with(const Instruction *self, Thread *thread, guint64 count) {
  guint64 address, state = update(self, thread, count_down, count, &address);
  if (count > pending(state) && thread->run->options.guards)
    ptx_report(thread->run, VERDICT_UNDEFINED, ptx_site(thread, self),
               "arrives at a barrier more often than it expects");
  ptx_order_arrive(thread, address);
  if (self->out[0]) thread->registers[self->out[0]] = (PtxValue){.bits = state};
  return self + 1;
}

static const Instruction *arrive(const Instruction *self, Thread *thread) {
  return arrive_with(self, thread,
                     self->from ? ptx_use(thread, self, self->in[0], "is a count") : 1);
}

/* The copies complete at once. Only `noinc` counts as an arrival; the plain form first adds the one
 * that it makes. */
static const Instruction *arrive_after_copies(const Instruction *self, Thread *thread) {
  ptx_access_finish_copies(thread);
  return arrive_with(self, thread, g_str_has_suffix(self->form->name, "noinc"));
}

/* `detail` is where its operand has the parity of the phase to wait for. */
static const Instruction *test(const Instruction *self, Thread *thread) {
  guint64 address, state = update(self, thread, unchanged, 0, &address);
  guint64 phase = ptx_use(thread, self, self->in[0], "is a phase") >> self->form->detail & 1;
  gboolean over = state >> PHASE_SHIFT != phase;
  if (over) ptx_order_acquire(thread, address, FLAG_ACQUIRE);
  thread->registers[self->out[0]] = (PtxValue){.bits = over};
  return self + 1;
}

#define MBARRIER(name, options, operands, function, value)                                         \
  {                                                                                                \
    name, "shared shared::cta cta " options, "b64", operands,                                      \
        .traits = TRAIT_COMMUNICATES, .detail = (value), .step = (function)                        \
  }

const PtxForm ptx_mbarrier_forms[] = {
    MBARRIER("mbarrier.init", "", "mu", initialize, 0),
    MBARRIER("mbarrier.inval", "", "m", initialize, 0),
    MBARRIER("mbarrier.arrive", "release noComplete", "Qm?z", arrive, FALSE),
    MBARRIER("mbarrier.arrive_drop", "release noComplete", "Qm?z", arrive, TRUE),
    MBARRIER("cp.async.mbarrier.arrive", "", "m", arrive_after_copies, FALSE),
    MBARRIER("cp.async.mbarrier.arrive.noinc", "", "m", arrive_after_copies, FALSE),
    MBARRIER("mbarrier.test_wait", "acquire", "Pmq", test, PHASE_SHIFT),
    MBARRIER("mbarrier.try_wait", "acquire", "Pmq?u", test, PHASE_SHIFT),
    MBARRIER("mbarrier.test_wait.parity", "acquire", "Pmu", test, 0),
    MBARRIER("mbarrier.try_wait.parity", "acquire", "Pmu?u", test, 0),
    {"mbarrier.pending_count", "", "b64", "Ut", .compute = count_pending},
    {0},
};
