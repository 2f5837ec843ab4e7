#include "oracle/sides/ptx/barrier.h"

#include "oracle/sides/ptx/happens_before.h"
#include "oracle/sides/ptx/warp.h"

enum { BARRIER_WAITS, BARRIER_ARRIVES, BARRIER_COUNTS, BARRIER_ALL, BARRIER_ANY };

static guint64 operand(const Thread *thread, guint index) {
  return thread->registers[thread->next->in[index]].bits;
}

/* The reducing forms end in their predicate, with or without a count of threads before it. */
static gboolean reduces(const Instruction *self) { return self->form->detail >= BARRIER_COUNTS; }

static guint expected_warps(const Thread *thread) {
  return reduces(thread->next) && !thread->next->from ? 0 : operand(thread, 1) / WARP_SIZE;
}

static PtxValue predicate(const Thread *thread) {
  return thread->registers[thread->next->in[thread->next->from ? 2 : 1]];
}

static const Instruction *reach(const Instruction *self, Thread *thread) {
  if (ptx_use(thread, self, self->in[0], "chooses a barrier") >= BARRIER_COUNT) {
    ptx_report(thread->run, VERDICT_UNDEFINED, ptx_site(thread, self), "names no barrier");
    ptx_stop(thread->run);
    return NULL;
  }
  thread->next = self;
  ptx_warp(thread)->at_barrier |= 1U << ptx_lane(thread);
  return NULL;
}

static Thread *first_lane(const Warp *warp) { return warp->lanes[__builtin_ctz(warp->live)]; }

/* Threads must reach an aligned barrier, such as `__syncthreads`, at one and the same instruction.
 */
static void check_alignment(const Thread *reference, const Thread *thread) {
  const Instruction *self = thread->next;
  if (self == reference->next && thread->frame.path == reference->frame.path) return;
  gboolean aligned = self->flags & FLAG_ALIGNED || g_str_has_prefix(self->form->name, "bar.");
  if (!aligned || !thread->run->options.guards) return;
  PtxSite site = ptx_site(thread, self);
  site.other_place = ptx_place(reference, reference->next);
  g_autofree char *who = launch_describe_thread(reference->run->launch,
                                                ptx_thread_number(reference->run, reference->id));
  ptx_report(thread->run, VERDICT_RACE, site, "waits at a barrier that %s skips", who);
}

/* Counts the arrival of a warp whose lanes are all waiting. Returns TRUE if they go on at once. */
static gboolean arrive(Block *block, guint index) {
  Warp *warp = &block->warps[index];
  const Thread *first = first_lane(warp);
  guint64 id = operand(first, 0);
  FOR_EACH_BIT(lane, warp->live) if (operand(warp->lanes[lane], 0) != id) return FALSE;

  Barrier *barrier = &block->barriers[id];
  barrier->expected = expected_warps(first);
  barrier->arrived++;
  warp->at_barrier = 0;
  /* Warps may reach a barrier for part of the block at different instructions. */
  const Thread *reference = barrier->waiting && !barrier->expected
                                ? first_lane(&block->warps[__builtin_ctz(barrier->waiting)])
                                : first;
  gboolean waits = first->next->form->detail != BARRIER_ARRIVES;
  FOR_EACH_BIT(lane, warp->live) {
    Thread *thread = warp->lanes[lane];
    check_alignment(reference, thread);
    if (barrier->expected) ptx_order_arrive(thread, id);
  }
  if (waits)
    barrier->waiting |= 1U << index;
  else
    FOR_EACH_BIT(lane, warp->live) ptx_warp_wake(warp->lanes[lane]);
  return !waits;
}

static void reduce(Block *block, guint32 warps) {
  PtxValue result = {0};
  guint count = 0, total = 0;
  FOR_EACH_BIT(index, warps) FOR_EACH_BIT(lane, block->warps[index].live) {
    PtxValue value = predicate(block->warps[index].lanes[lane]);
    if (value.unset) result = value;
    count += value.bits;
    total++;
  }
  FOR_EACH_BIT(index, warps) FOR_EACH_BIT(lane, block->warps[index].live) {
    Thread *thread = block->warps[index].lanes[lane];
    int mode = thread->next->form->detail;
    result.bits = mode == BARRIER_COUNTS ? count : mode == BARRIER_ALL ? count == total : count > 0;
    if (result.unset) result.unset = thread->next->mask;
    if (reduces(thread->next)) thread->registers[thread->next->out[0]] = result;
  }
}

static void release(PtxRun *run, Block *block, guint id, gboolean whole) {
  guint32 warps = block->barriers[id].waiting;
  block->barriers[id] = (Barrier){0};
  if (warps && reduces(first_lane(&block->warps[__builtin_ctz(warps)])->next)) reduce(block, warps);
  if (whole) ptx_order_join_block(run, block);
  FOR_EACH_BIT(index, warps) FOR_EACH_BIT(lane, block->warps[index].live) {
    if (!whole) ptx_order_acquire(block->warps[index].lanes[lane], id, FLAG_ACQUIRE);
    ptx_warp_wake(block->warps[index].lanes[lane]);
  }
}

gboolean ptx_barrier_release_complete(PtxRun *run, Block *block) {
  gboolean moved = FALSE;
  guint32 live = 0;
  for (guint i = 0; i < run->warp_count; i++) live |= (guint32)(block->warps[i].live != 0) << i;
  FOR_EACH_BIT(index, live) {
    if (block->warps[index].at_barrier != block->warps[index].live) continue;
    guint id = operand(first_lane(&block->warps[index]), 0);
    const Barrier *barrier = &block->barriers[id];
    moved |= arrive(block, index);
    if (barrier->expected && barrier->arrived >= barrier->expected) {
      release(run, block, id, barrier->waiting == live);
      moved = TRUE;
    }
  }
  for (guint id = 0; live && id < BARRIER_COUNT; id++)
    if (block->barriers[id].waiting == live) {
      release(run, block, id, TRUE);
      moved = TRUE;
    }
  return moved;
}

void ptx_barrier_report_deadlock(PtxRun *run, Block *block) {
  const Thread *first = NULL, *other = NULL;
  for (guint i = 0; i < run->warp_count; i++) {
    FOR_EACH_BIT(lane, block->warps[i].live) {
      const Thread *thread = block->warps[i].lanes[lane];
      if (!first) first = thread;
      if (!other && thread->next != first->next) other = thread;
    }
  }
  if (first) {
    PtxSite site = ptx_site(first, first->next);
    if (other) site.other_place = ptx_place(other, other->next);
    ptx_report(run, run->options.guards ? VERDICT_RACE : VERDICT_HANG, site,
               "waits for ever at `%s`, which other threads skip", first->next->form->name);
  }
  ptx_stop(run);
}

/* `bar` is short for `barrier.aligned`. */
#define BARRIERS(words, types, operands, mode)                                                     \
  {"bar." words, "cta", types, operands, SYNCHRONIZES(reach), .detail = (mode)}, {                 \
    "barrier." words, "cta aligned", types, operands, SYNCHRONIZES(reach), .detail = (mode)        \
  }

const PtxForm ptx_barrier_forms[] = {
    BARRIERS("sync", "", "u?u", BARRIER_WAITS),
    BARRIERS("arrive", "", "uu", BARRIER_ARRIVES),
    BARRIERS("red.popc", "u32", "Uuu?z", BARRIER_COUNTS),
    BARRIERS("red.and", "pred", "Puu?z", BARRIER_ALL),
    BARRIERS("red.or", "pred", "Puu?z", BARRIER_ANY),
    {0},
};
