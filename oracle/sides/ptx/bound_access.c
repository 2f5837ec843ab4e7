/* The part of the bound tracker that follows values through memory. */
#include "oracle/sides/ptx/bound_state.h"

#include "oracle/sides/ptx/layout_dependence.h"
#include "oracle/sides/ptx/locate.h"
#include "oracle/sides/ptx/real.h"

/* The bytes of an access. */
typedef struct {
  IntervalMemory *memory;
  gsize offset;
  const guint8 *bytes;
  const PtxRegion *region; /* NULL in local memory */
  RegionSet set;
} Spot;

/* The atomics on one value since it was last stored. */
typedef struct {
  const char *operation; /* the last one's, such as "add" */
  Scalar type;
  guint64 count;
  double magnitude[2], radius[2]; /* sums over the terms, for each number of a pair */
} AtomicHistory;

/* A shared variable has one bit for all blocks. */
static guint region_bit(const PtxRun *run, const Block *block, const PtxRegion *region) {
  gssize index = block && region->space == SPACE_SHARED
                     ? run->region_count + (region - block->shared)
                     : region - run->regions;
  return index % REGION_BITS;
}

static IntervalMemory *memory_of(BoundTracker *self, const PtxRegion *region) {
  IntervalMemory *memory = g_hash_table_lookup(self->run.regions, region);
  if (!memory)
    g_hash_table_insert(self->run.regions, (gpointer)region, memory = g_new0(IntervalMemory, 1));
  return memory;
}

static gboolean find_spot(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                          Thread *thread, PtxAccess access, Spot *spot) {
  MemoryView view = {.bytes = thread->frame_bytes + at->offset};
  if (access.space != SPACE_FRAME && !ptx_locate(at, thread, access, &view)) return FALSE;
  if (view.region) {
    *spot = (Spot){memory_of(self, view.region), view.bytes - view.region->bytes, view.bytes,
                   view.region, 1ULL << region_bit(thread->run, thread->block, view.region)};
    return TRUE;
  }
  gsize offset = view.bytes - (const guint8 *)thread->local->data;
  *spot = (Spot){&own->local, offset, view.bytes, NULL,
                 offset >= thread->frame.local ? REGION_OWN_FRAME : REGION_OTHER_FRAME};
  return TRUE;
}

void ptx_tracker_loosen(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                        RegionSet regions, Freedoms freedoms) {
  const Frame *frame = &own->thread->frame;
  if (regions & (REGION_OWN_FRAME | REGION_OTHER_FRAME)) {
    guint32 first = regions & REGION_OTHER_FRAME ? 0 : frame->local;
    interval_memory_loosen(&own->local, first, frame->local + frame->function->frame_bytes - first,
                           freedoms);
  }
  if (!(regions &= ptx_ones(REGION_BITS))) return;
  if (freedoms & FREEDOM_BIT(FREEDOM_ROUNDING)) {
    freedoms = (freedoms & ~FREEDOM_BIT(FREEDOM_ROUNDING)) | FREEDOM_BIT(FREEDOM_STORE);
    self->run.stores++;
  }
  ptx_tracker_note(self, at, own->thread, freedoms);
  for (; regions; regions &= regions - 1)
    self->run.everywhere[__builtin_ctzll(regions)] |= freedoms;
}

static Interval load(const BoundTracker *self, const Spot *spot, guint offset, guint size) {
  Interval interval = interval_memory_load(spot->memory, spot->offset + offset, size);
  interval.marks &= ~MARK_ATOMIC;
  if (spot->region && spot->region->space != SPACE_CONST && spot->region->space != SPACE_PARAM)
    interval.marks |= self->run.everywhere[__builtin_ctzll(spot->set)];
  return interval;
}

/* Whether an access need not be ordered with those of other threads. */
static gboolean is_unordered(const BoundTracker *self, const Instruction *at, const Spot *spot) {
  if (!spot->region) return FALSE;
  gboolean may_signal = spot->region->space != SPACE_SHARED || self->program->has_fences;
  return at->flags & (FLAG_STRONG | FLAG_POLLS) || (at->flags & FLAG_VOLATILE && may_signal) ||
         (at->flags & FLAG_UNCACHED && at->flags & FLAG_LIBRARY);
}

static Interval follow_load(const BoundTracker *self, const Instruction *at, const Spot *spot,
                            guint offset, guint size) {
  Interval interval = load(self, spot, offset, size);
  for (guint end = 0; end < 2 && ptx_is_signed(at->type); end++)
    interval.ends[end] = ptx_sign_extend(interval.ends[end], at->width) & at->mask;
  if (is_unordered(self, at, spot)) interval.marks |= self->order;
  return interval;
}

static Interval follow_store(const BoundTracker *self, const ThreadBounds *own,
                             const Instruction *at, Thread *thread, const Spot *spot,
                             guint element) {
  Interval interval = ptx_tracked_registers(own)[at->in[element]];
  guint64 bits = thread->registers[at->in[element]].bits;
  if (own->library && (spot->region || spot->offset < own->library_local))
    interval = library_error_apply(own->library, interval, bits, ptx_type_bytes(at));
  if (is_unordered(self, at, spot)) interval.marks |= self->order;
  if (spot->region && spot->region->allocation && ptx_is_transient_address(thread, bits))
    interval.marks |= FREEDOM_BIT(FREEDOM_LAYOUT);
  return interval;
}

/* In any order, a sum of n terms is off by at most n/2 units in the last place of the sum of their
 * magnitudes. So two orders differ by at most twice that. */
static Interval bound_sum(AtomicHistory *history, const Instruction *at, const guint64 terms[2],
                          const Interval intervals[2], guint64 sum) {
  Interval result = {0};
  guint64 one = ptx_real_round(at->type, 1, ROUND_NEAREST), mask = ptx_ones(at->width);
  double epsilon = ptx_real_value(at->type, one + 1) - 1;
  for (guint i = 0; i < (at->flags & FLAG_PAIR ? 2 : 1); i++) {
    guint shift = i * at->width;
    /* The first term is the value that was there before. */
    for (guint j = history->count == 1 ? 0 : 1; j < 2; j++) {
      Interval part = {{intervals[j].ends[0] >> shift & mask, intervals[j].ends[1] >> shift & mask},
                       0};
      history->magnitude[i] += fabs(ptx_real_in(at->type, 0, terms[j] >> shift & mask));
      history->radius[i] += interval_radius(&part, at->type, terms[j] >> shift & mask);
    }
    double error = history->radius[i] + (double)history->count * (epsilon * history->magnitude[i] +
                                                                  ptx_real_least(at->type));
    Interval part = interval_widen((Interval){0}, at->type, sum >> shift & mask, 0, error);
    for (guint end = 0; end < 2; end++) result.ends[end] |= part.ends[end] << shift;
    result.marks |= part.marks;
  }
  return result;
}

/* Returns the interval of what the atomic leaves in memory. */
static Interval follow_atomic(BoundTracker *self, const ThreadBounds *own, const Instruction *at,
                              Thread *thread, const Spot *spot, guint element) {
  guint size = ptx_type_bytes(at), offset = element * size;
  const Interval *registers = ptx_tracked_registers(own);
  const Interval in[] = {load(self, spot, offset, size), registers[at->in[element]]};
  const guint64 terms[] = {ptx_get(spot->bytes + offset, size),
                           thread->registers[at->in[element]].bits};

  AtomicHistory *history = g_hash_table_lookup(self->run.atomics, spot->bytes + offset);
  if (!history)
    g_hash_table_insert(self->run.atomics, (gpointer)(spot->bytes + offset),
                        history = g_new0(AtomicHistory, 1));
  const char *operation = strchr(at->form->name, '.') + 1;
  gboolean follows =
      interval_memory_load(spot->memory, spot->offset + offset, size).marks & MARK_ATOMIC;
  gboolean repeats =
      follows && history->type == at->type && !g_strcmp0(history->operation, operation);
  if (!repeats) *history = (AtomicHistory){operation, at->type, .count = 0};
  history->count++;

  Interval result = {.marks = interval_as_choice(&in[0]) | interval_as_choice(&in[1])};
  if (ptx_is_real(at->type) && g_str_equal(operation, "add")) {
    guint64 sum = at->form->compute(at, thread, terms[0], terms[1], 0,
                                    spot->region && spot->region->space == SPACE_SHARED);
    result = bound_sum(history, at, terms, in, sum);
    result.marks |= (in[0].marks | in[1].marks) & ALL_FREEDOMS;
  }
  gboolean swaps = g_str_equal(operation, "cas");
  if (swaps) result.marks |= interval_as_choice(&registers[at->in[1]]);
  if (swaps || g_str_equal(operation, "exch") || (follows && !repeats)) result.marks |= self->order;
  result.marks |= MARK_ATOMIC;
  return result;
}

static void follow_copy(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                        Thread *thread, const Spot *target, guint size, Freedoms chosen) {
  const Interval *registers = ptx_tracked_registers(own);
  chosen |= interval_as_choice(&registers[at->in[0]]) | interval_as_choice(&registers[at->in[2]]);
  /* The source may be shorter than the copy, or be empty and have no valid address. */
  guint64 address = thread->registers[at->in[0]].bits;
  const PtxRegion *region = ptx_find_region(thread, address);
  for (guint i = 0; i < size; i++) {
    Interval interval = {0};
    if (region && ptx_fits(address + i - region->address, 1, region->size))
      interval = load(self,
                      &(Spot){memory_of(self, region), address - region->address, NULL, region,
                              1ULL << region_bit(thread->run, thread->block, region)},
                      i, 1);
    interval.marks |= chosen;
    interval_memory_store(target->memory, target->offset + i, 1, interval);
  }
}

static void follow_target(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                          const Spot *spot, Freedoms address) {
  branch_effects_see_store(self->effects, at, spot->set);
  GHashTable *locking = self->run.locking;
  if (spot->region && g_hash_table_size(locking) &&
      g_hash_table_contains(locking, GSIZE_TO_POINTER(own->thread->block->number)))
    address |= self->order;
  if (address) ptx_tracker_loosen(self, own, at, spot->set, address);
}

void ptx_tracker_follow_access(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                               Thread *thread) {
  Interval *registers = ptx_tracked_registers(own);
  gboolean writes = ptx_writes(at), copies = writes && ptx_copies(at);
  guint size = copies ? MIN(thread->registers[at->in[1]].bits, 16) : ptx_type_bytes(at);
  PtxAccess access = {ptx_generic(at->space, thread->registers[at->base].bits + at->offset),
                      at->count * size, at->space, writes};
  Spot spot;
  if (!size || !find_spot(self, own, at, thread, access, &spot)) return;
  Freedoms address = interval_as_choice(&registers[at->base]), chosen = address | own->chosen;
  if (spot.region && thread->id != self->run.last_turn &&
      (at->form->traits & TRAIT_COMMUNICATES || at->flags & (FLAG_STRONG | FLAG_VOLATILE)))
    self->run.turns = ptx_mix(self->run.turns + (self->run.last_turn = thread->id));
  if (!own->library) self->run.steering |= address;
  if (writes && at->space != SPACE_FRAME) follow_target(self, own, at, &spot, address);
  if (copies) {
    follow_copy(self, own, at, thread, &spot, size, chosen);
    return;
  }
  for (guint i = 0; i < at->count; i++) {
    Interval read = at->out[i] ? follow_load(self, at, &spot, i * size, size) : (Interval){0};
    if (writes) {
      Interval written = at->form->traits & TRAIT_STORES
                             ? follow_store(self, own, at, thread, &spot, i)
                             : follow_atomic(self, own, at, thread, &spot, i);
      written.marks |= chosen;
      ptx_tracker_note(self, at, thread, written.marks);
      interval_memory_store(spot.memory, spot.offset + i * size, size, written);
      read.marks |= self->order;
    }
    if (!at->out[i]) continue;
    read.marks |= chosen;
    ptx_tracker_note(self, at, thread, read.marks);
    registers[at->out[i]] = read;
  }
}

BufferBounds ptx_tracker_take_buffer(BoundTracker *self, const PtxRun *run,
                                     const PtxRegion *region) {
  IntervalMemory *memory = memory_of(self, region);
  if (memory->size) interval_memory_reserve(memory, region->size);
  BufferBounds buffer = {{memory->ends[0], memory->ends[1]},
                         memory->marks,
                         self->run.everywhere[region_bit(run, NULL, region)]};
  *memory = (IntervalMemory){0};
  return buffer;
}
