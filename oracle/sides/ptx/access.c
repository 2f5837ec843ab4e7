#include "oracle/sides/ptx/access.h"

#include "oracle/sides/ptx/happens_before.h"
#include "oracle/sides/ptx/locate.h"
#include "oracle/sides/ptx/memory.h"
#include "oracle/sides/ptx/race.h"
#include "oracle/sides/ptx/real.h"
#include "oracle/sides/ptx/unset_bits.h"

/* A thread that reads the same value this often in a row is spinning, and lets the others run. */
enum { POLL_LIMIT = 3 };

PTX_INLINE PtxAccess access_of(const Instruction *self, Thread *thread, guint size,
                               gboolean writes) {
  guint64 address = ptx_use(thread, self, self->base, "is an address") + self->offset;
  return (PtxAccess){ptx_generic(self->space, address), size, self->space, writes};
}

PTX_INLINE gboolean locate(const Instruction *self, Thread *thread, PtxAccess access,
                           MemoryView *view) {
  if (self->space != SPACE_FRAME) return ptx_locate(self, thread, access, view);
  *view = (MemoryView){thread->frame_bytes + self->offset, thread->frame_unset + self->offset, NULL,
                       FALSE};
  return TRUE;
}

static inline gboolean checks_races(const Thread *thread, const MemoryView *view) {
  return view->region && view->region->checks_races && !view->misaligned && thread->run->races.on;
}

PTX_INLINE PtxValue load_value(const Instruction *self, Thread *thread, const MemoryView *view,
                               guint offset, guint size) {
  PtxValue value = {.bits = ptx_get(view->bytes + offset, size)};
  if (view->unset) value.unset = ptx_get(view->unset + offset, size);
  if (G_LIKELY(!value.unset)) return value;
  value.origin = ptx_place(thread, self);
  if (ptx_is_trusted(thread, self)) value.unset &= ~ptx_memory_never_written(view, offset, size);
  return value;
}

PTX_INLINE void store_value(const Instruction *self, Thread *thread, MemoryView view, guint offset,
                            guint size, const PtxValue *value, AccessKind access_kind) {
  view.bytes += offset;
  if (view.region) {
    view.unset = view.region->unset ? view.region->unset + (view.bytes - view.region->bytes) : NULL;
    if (G_UNLIKELY(value->unset)) ptx_memory_note_unset_store(self, thread, &view, size, value);
    if (checks_races(thread, &view)) ptx_race_write(self, thread, &view, size, value, access_kind);
    if (view.region->writers) ptx_memory_note_writer(thread, &view, size);
  } else {
    view.unset += offset;
  }
  ptx_put(view.bytes, size, value->bits);
  if (view.unset) ptx_put(view.unset, size, value->unset);
}

/* Counts a read that may be part of a spin loop, and pauses a thread that keeps reading one
 * value. */
static void count_poll(Thread *thread, guint64 address, guint64 bits) {
  guint64 poll = ptx_mix(address) ^ bits;
  thread->polls = poll == thread->poll ? thread->polls + 1 : 1;
  thread->poll = poll;
  if (thread->polls > POLL_LIMIT) thread->run->pause = 0;
}

static void count_signal(Thread *thread) {
  thread->run->signals++;
  if (!thread->run->yields) return;
  thread->polls = 1;
  thread->run->pause = 0;
}

/* An instruction's flags, and those of each call that its result is returned to. */
static guint64 flags_with_callers(const Instruction *self, const Thread *thread) {
  guint64 flags = self->flags;
  const Frame *frame = &thread->frame;
  for (guint depth = thread->callers->len; depth > 0 && self->flags & FLAG_RETURNED;) {
    flags |= (self = frame->call)->flags;
    frame = &g_array_index(thread->callers, Frame, --depth);
  }
  return flags;
}

PTX_INLINE const Instruction *load_elements(const Instruction *self, Thread *thread, guint count,
                                            guint size) {
  PtxAccess access = access_of(self, thread, count * size, FALSE);
  MemoryView view;
  if (G_UNLIKELY(!locate(self, thread, access, &view))) {
    for (guint i = 0; i < count; i++) thread->registers[self->out[i]] = (PtxValue){0};
    return self + 1;
  }
  for (guint i = 0; i < count; i++) {
    PtxValue value = load_value(self, thread, &view, i * size, size);
    if (ptx_is_signed(self->type)) {
      value.bits = ptx_sign_extend(value.bits, self->width) & self->mask;
      value.unset = ptx_sign_extend(value.unset, self->width) & self->mask;
    }
    thread->registers[self->out[i]] = value;
  }
  if (!view.region) return self + 1;
  AccessKind access_kind = self->flags & FLAG_CAS_GUESS ? ACCESS_KIND_CAS_GUESS : ACCESS_KIND_PLAIN;
  if (G_UNLIKELY(self->flags & (FLAG_STRONG | FLAG_VOLATILE))) {
    guint64 flags = flags_with_callers(self, thread);
    access_kind = flags & (FLAG_STRONG | FLAG_POLLS) ? ACCESS_KIND_STRONG : ACCESS_KIND_VOLATILE;
    thread->run->listens |= (flags & FLAG_USED) != 0;
  }
  if (checks_races(thread, &view)) ptx_race_read(self, thread, &view, access.size, access_kind);
  if (access_kind < ACCESS_KIND_VOLATILE) return self + 1;
  thread->knowledge.just_fenced = FALSE;
  ptx_order_acquire(thread, access.address, self->flags);
  count_poll(thread, access.address, ptx_get(view.bytes, size));
  return self + 1;
}

PTX_INLINE const Instruction *store_elements(const Instruction *self, Thread *thread, guint count,
                                             guint size) {
  PtxAccess access = access_of(self, thread, count * size, TRUE);
  MemoryView view;
  if (G_UNLIKELY(!locate(self, thread, access, &view))) return self + 1;
  AccessKind access_kind = ACCESS_KIND_PLAIN;
  if (self->flags & (FLAG_STRONG | FLAG_VOLATILE) && view.region) {
    /* A volatile store right after a fence is taken to set a flag for other threads. */
    gboolean strong = self->flags & FLAG_STRONG || thread->knowledge.just_fenced;
    access_kind = strong ? ACCESS_KIND_STRONG : ACCESS_KIND_VOLATILE;
    ptx_order_release(thread, access.address, self->flags);
    count_signal(thread);
  }
  for (guint i = 0; i < count; i++)
    store_value(self, thread, view, i * size, size, &thread->registers[self->in[i]], access_kind);
  return self + 1;
}

/* The two commonest shapes get code of their own. */
#define BY_SHAPE(function)                                                                         \
  (self->count == 1 && self->width == 32 ? function(self, thread, 1, 4)                            \
   : self->count == 1 && self->width == 64                                                         \
       ? function(self, thread, 1, 8)                                                              \
       : function(self, thread, self->count, ptx_type_bytes(self)))

static const Instruction *load(const Instruction *self, Thread *thread) {
  return BY_SHAPE(load_elements);
}

static const Instruction *store(const Instruction *self, Thread *thread) {
  return BY_SHAPE(store_elements);
}

/* Comes before the two halves of a long vector's access, and skips them if it fails. */
static const Instruction *check_address(const Instruction *self, Thread *thread) {
  MemoryView view;
  PtxAccess access = access_of(self, thread, self->count * ptx_type_bytes(self), FALSE);
  /* Whatever is out of bounds is so in one of the halves, which know whether they read or write. */
  const PtxRegion *region = ptx_find_region(thread, access.address);
  gboolean inside = region && ptx_fits(access.address - region->address, access.size, region->size);
  return inside && !ptx_locate(self, thread, access, &view) ? self + 3 : self + 1;
}

PtxValue ptx_access_read(const Instruction *self, Thread *thread, guint64 address, guint size) {
  MemoryView view;
  if (!ptx_locate(self, thread, (PtxAccess){.address = address, .size = size}, &view))
    return (PtxValue){0};
  if (checks_races(thread, &view)) ptx_race_read(self, thread, &view, size, ACCESS_KIND_PLAIN);
  return load_value(self, thread, &view, 0, size);
}

/* The operations of atomics: `a` is the old value, and `d` says whether it is in shared memory. */
PTX_COMPUTE(combine) { return ptx_combine(self, a, b); }
PTX_COMPUTE(exchange) { return b; }
PTX_COMPUTE(swap_if_equal) { return a == b ? c : a; }
PTX_COMPUTE(increment) { return a >= b ? 0 : a + 1; }
PTX_COMPUTE(decrement) { return a == 0 || a > b ? b : a - 1; }

PTX_COMPUTE(add_real) {
  Instruction sum = *self;
  sum.flags = FLAG_ROUNDED | (self->type == SCALAR_F32 && !d ? FLAG_FTZ : 0);
  guint64 mask = ptx_ones(self->width), low = ptx_real_sum(&sum, a & mask, b & mask);
  return self->flags & FLAG_PAIR ? low | ptx_real_sum(&sum, a >> 16, b >> 16) << 16 : low;
}

static const Instruction *atomic(const Instruction *self, Thread *thread) {
  guint size = ptx_type_bytes(self);
  PtxAccess access = access_of(self, thread, self->count * size, TRUE);
  Compute *operation = self->form->compute;
  PtxValue *registers = thread->registers, old[4] = {{0}};
  MemoryView view;
  gboolean found = locate(self, thread, access, &view);
  if (found && !view.region)
    ptx_report(thread->run, VERDICT_UNDEFINED, ptx_site(thread, self),
               "applies an atomic operation to local memory");
  /* A `red` gives no value, and so acquires nothing. */
  if (found && self->out[0]) ptx_order_acquire(thread, access.address, self->flags);
  if (found) ptx_order_release(thread, access.address, self->flags);
  if (!thread->run->listens)
    thread->run->listens = (flags_with_callers(self, thread) & FLAG_USED) != 0;
  for (guint i = 0; found && i < self->count; i++) {
    PtxValue operand = registers[self->in[i]];
    PtxValue other = registers[operation == swap_if_equal ? self->in[1] : SLOT_ZERO];
    old[i] = load_value(self, thread, &view, i * size, size);
    const PtxValue *in[] = {operation == exchange ? registers + SLOT_ZERO : &old[i], &operand,
                            &other, &other};
    PtxValue value = in[0]->unset ? old[i] : other.unset ? other : operand;
    if (value.unset) value.unset = ptx_unset_bits(self, thread, in) & ptx_ones(size * 8);
    value.bits = operation(self, thread, old[i].bits, operand.bits, other.bits,
                           access.address >> 62 == WINDOW_SHARED);
    if (value.bits != old[i].bits) count_signal(thread);
    store_value(self, thread, view, i * size, size, &value,
                operation == swap_if_equal ? ACCESS_KIND_SWAP : ACCESS_KIND_ATOMIC);
  }
  for (guint i = 0; i < self->count && self->out[i]; i++) registers[self->out[i]] = old[i];
  if (self->out[0]) count_poll(thread, access.address, old[0].bits);
  return self + 1;
}

PtxValue ptx_access_update(const Instruction *self, Thread *thread, Compute *operation,
                           guint64 operand, guint64 *address) {
  PtxAccess access = access_of(self, thread, 8, TRUE);
  MemoryView view;
  *address = access.address;
  if (!ptx_locate(self, thread, access, &view)) return (PtxValue){0};
  PtxValue old = load_value(self, thread, &view, 0, 8);
  PtxValue value = {.bits = operation(self, thread, old.bits, operand, 0, 0)};
  store_value(self, thread, view, 0, 8, &value, ACCESS_KIND_ATOMIC);
  count_poll(thread, access.address, old.bits);
  return old;
}

static const Instruction *fence(const Instruction *self, Thread *thread) {
  ptx_order_fence(thread, self->flags);
  return self + 1;
}

/* Four bytes of an asynchronous copy. They are unset from its start until the thread waits. */
typedef struct {
  const Instruction *instruction;
  MemoryView target;
  PtxValue value;
  guint age; /* the number of commits since it started */
} Copy;

static const Instruction *start_copy(const Instruction *self, Thread *thread) {
  guint64 size = thread->registers[self->in[1]].bits;
  guint64 from = ptx_use(thread, self, self->in[0], "is an address");
  /* The fourth operand is the size of the source, or a predicate that makes it empty. */
  guint64 available = self->from ? ptx_use(thread, self, self->in[2], "is a size") : size;
  if (self->from == SCALAR_PRED) available = available ? 0 : size;
  if ((size != 4 && size != 8 && size != 16) || available > size || (available && from % size)) {
    ptx_report(thread->run, VERDICT_UNDEFINED, ptx_site(thread, self),
               "starts a copy with a bad size or a misaligned source");
    return self + 1;
  }
  PtxAccess access = access_of(self, thread, size, TRUE);
  MemoryView view;
  if (self->space != SPACE_SHARED || !ptx_locate(self, thread, access, &view)) return self + 1;
  if (!thread->copies) thread->copies = g_array_new(FALSE, FALSE, sizeof(Copy));
  for (guint at = 0; at < size; at += 4) {
    Copy copy = {.instruction = self, .target = view};
    copy.target.bytes += at;
    guint step = at + 4 <= available ? 4 : 1;
    for (guint i = 0; i < 4 && at + i < available; i += step) {
      PtxValue part = ptx_access_read(self, thread, from + at + i, step);
      copy.value.bits |= part.bits << 8 * i;
      copy.value.unset |= part.unset << 8 * i;
    }
    PtxValue pending = {.unset = thread->run->options.guards ? G_MAXUINT32 : 0};
    store_value(self, thread, copy.target, 0, 4, &pending, ACCESS_KIND_PLAIN);
    g_array_append_val(thread->copies, copy);
  }
  return self + 1;
}

static void finish_copies(Thread *thread, guint64 least_age) {
  guint done = 0;
  for (; thread->copies && done < thread->copies->len; done++) {
    const Copy *copy = &g_array_index(thread->copies, Copy, done);
    if (copy->age < least_age) break;
    store_value(copy->instruction, thread, copy->target, 0, 4, &copy->value, ACCESS_KIND_PLAIN);
  }
  if (done) g_array_remove_range(thread->copies, 0, done);
}

void ptx_access_finish_copies(Thread *thread) { finish_copies(thread, 0); }

static const Instruction *commit_copies(const Instruction *self, Thread *thread) {
  for (guint i = 0; thread->copies && i < thread->copies->len; i++)
    g_array_index(thread->copies, Copy, i).age++;
  return self + 1;
}

static const Instruction *await_copies(const Instruction *self, Thread *thread) {
  finish_copies(thread, thread->registers[self->in[0]].bits + self->form->detail);
  return self + 1;
}

#define SCOPES "cta gpu sys "
#define HINTS "L1::* L2::evict_* L2::64B L2::128B L2::256B L2::cache_hint "
#define MEMORY                                                                                     \
  "global shared shared::cta local param param::entry param::func v2 v4 v8 " HINTS SCOPES
#define ATOMIC "global shared shared::cta relaxed acquire release acq_rel " SCOPES
#define TYPES_MEMORY "b8 u8 s8 " TYPES_PLAIN

/* Each operation comes with a result as `atom`, and without as `red`. */
#define ATOMIC_ROW(name, options, types, operands, operation, rule)                                \
  { name, ATOMIC options, types, operands, operation, rule, TRAIT_COMMUNICATES, .step = atomic }
#define ATOMICS(word, options, types, operation, rule)                                             \
  ATOMIC_ROW("atom." word, options, types, "Vmv", operation, rule),                                \
      ATOMIC_ROW("red." word, options, types, "mv", operation, rule)

const PtxForm ptx_access_forms[] = {
    {"ld", MEMORY "const nc weak volatile relaxed acquire ca cg cs lu cv", TYPES_MEMORY, "Vm?q",
     .step = load},
    {"%locate", "", "", "", .step = check_address},
    {"ldu", "global v2 v4", TYPES_MEMORY, "Vm", .step = load},
    {"st", MEMORY "weak volatile relaxed release wb cg cs wt", TYPES_MEMORY, "mv", .step = store,
     .traits = TRAIT_STORES},
    ATOMICS("add", "", "u32 s32 u64", combine, UNSET_UPWARD),
    ATOMICS("add", "noftz v2 v4", TYPES_REAL TYPES_HALF, add_real, UNSET_ALL),
    ATOMICS("min", "", "u32 s32 u64 s64", combine, UNSET_ALL),
    ATOMICS("max", "", "u32 s32 u64 s64", combine, UNSET_ALL),
    ATOMICS("and", "", "b32 b64", combine, UNSET_AND),
    ATOMICS("or", "", "b32 b64", combine, UNSET_OR),
    ATOMICS("xor", "", "b32 b64", combine, UNSET_BITWISE),
    ATOMICS("inc", "", "u32", increment, UNSET_ALL),
    ATOMICS("dec", "", "u32", decrement, UNSET_ALL),
    ATOMICS("exch", "", "b32 b64", exchange, UNSET_BITWISE),
    ATOMIC_ROW("atom.cas", "", TYPES_BITS, "Tmtt", swap_if_equal, UNSET_ALL),
    {"membar", "cta gl sys", "", "", SYNCHRONIZES(fence)},
    {"fence", "sc acq_rel acquire release " SCOPES, "", "", SYNCHRONIZES(fence)},
    {"cp.async.shared.global", "ca cg L2::64B L2::128B L2::256B", "", "mnu?z", .step = start_copy},
    {"cp.async.shared::cta.global", "ca cg L2::64B L2::128B L2::256B", "", "mnu?z",
     .step = start_copy},
    {"cp.async.commit_group", "", "", "", SYNCHRONIZES(commit_copies)},
    {"cp.async.wait_group", "", "", "u", SYNCHRONIZES(await_copies), .detail = 1},
    {"cp.async.wait_all", "", "", "", SYNCHRONIZES(await_copies)},
    {0},
};
