#include "oracle/sides/ptx/bound_tracker.h"

#include "oracle/sides/ptx/bound_state.h"
#include "oracle/sides/ptx/layout_dependence.h"
#include "oracle/sides/ptx/locate.h"
#include "oracle/sides/ptx/memory.h"

#include <math.h>

/* More than all resident threads, each of which may wait at a shuffle. */
enum { SHUFFLE_RING = 1 << 20 };

static void thread_bounds_free(gpointer data) {
  ThreadBounds *self = data;
  g_array_unref(self->values);
  interval_memory_clear(&self->local);
  g_array_unref(self->control);
  g_free(self);
}

static void memory_free(gpointer data) {
  interval_memory_clear(data);
  g_free(data);
}

static RunBounds run_bounds_start(const PtxProgram *program) {
  return (RunBounds){.threads = g_hash_table_new_full(NULL, NULL, NULL, thread_bounds_free),
                     .regions = g_hash_table_new_full(NULL, NULL, NULL, memory_free),
                     .atomics = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     .locking = g_hash_table_new(NULL, NULL),
                     .exchanged = g_new0(Freedoms, program->code->len)};
}

static void run_bounds_clear(RunBounds *self) {
  GHashTable *tables[] = {self->threads, self->regions, self->atomics, self->locking};
  for (guint i = 0; i < G_N_ELEMENTS(tables); i++) g_hash_table_unref(tables[i]);
  g_free(self->exchanged);
  g_free(self->shuffled);
}

BoundTracker *ptx_tracker_new(const PtxProgram *program, gboolean fixed_order) {
  BoundTracker *self = g_new(BoundTracker, 1);
  *self = (BoundTracker){program,
                         fixed_order ? 0 : FREEDOM_BIT(FREEDOM_ORDER),
                         ptx_joins_new(program),
                         branch_effects_new(program),
                         g_hash_table_new(NULL, NULL),
                         run_bounds_start(program)};
  for (guint i = 0; i < program->functions->len; i++) {
    PtxFunction *function = program->functions->pdata[i];
    g_hash_table_insert(self->libraries, function, (gpointer)library_error_find(function));
  }
  return self;
}

void ptx_tracker_free(BoundTracker *self) {
  ptx_joins_free(self->joins);
  branch_effects_free(self->effects);
  g_hash_table_unref(self->libraries);
  run_bounds_clear(&self->run);
  g_free(self);
}

gboolean ptx_tracker_wants_second_run(BoundTracker *self) {
  if (!branch_effects_end_first_run(self->effects)) return FALSE;
  run_bounds_clear(&self->run);
  self->run = run_bounds_start(self->program);
  return TRUE;
}

/* The thread has just entered its running function. */
static void start_frame(ThreadBounds *own) {
  const Frame *frame = &own->thread->frame;
  guint slots = frame->function->slot_count;
  if (own->values->len < frame->values + slots)
    g_array_set_size(own->values, frame->values + slots);
  memset(ptx_tracked_registers(own), 0, slots * sizeof(Interval));
  interval_memory_wipe(&own->local, frame->local, frame->function->frame_bytes);
}

static ThreadBounds *bounds_of(BoundTracker *self, Thread *thread) {
  ThreadBounds *own = self->run.latest;
  if (G_LIKELY(own && own->thread == thread && own->id == thread->id)) return own;
  if (!(own = g_hash_table_lookup(self->run.threads, thread))) {
    own = g_new(ThreadBounds, 1);
    *own = (ThreadBounds){thread, ~thread->id, g_array_new(FALSE, FALSE, sizeof(Interval)),
                          .control = ptx_control_new()};
    g_hash_table_insert(self->run.threads, thread, own);
  }
  if (own->id != thread->id) {
    *own = (ThreadBounds){thread, thread->id, own->values, own->local,
                          .control = g_array_set_size(own->control, 1)};
    start_frame(own);
  }
  return self->run.latest = own;
}

static const Frame *caller_of(const Thread *thread) {
  return &g_array_index(thread->callers, Frame, thread->callers->len - 1);
}

static const PtxCall *call_of(const BoundTracker *self, const Instruction *call) {
  return &g_array_index(self->program->calls, PtxCall, call->offset);
}

static FrameExtent argument_of(const BoundTracker *self, const Instruction *call, guint index) {
  return g_array_index(self->program->extents, FrameExtent, call_of(self, call)->first + index);
}

static void follow_entry(const BoundTracker *self, ThreadBounds *own) {
  const Frame *frame = &own->thread->frame;
  start_frame(own);
  for (guint i = 0; i < frame->function->parameters->len; i++) {
    FrameExtent to = g_array_index(frame->function->parameters, FrameExtent, i),
                from = argument_of(self, frame->call, i);
    interval_memory_copy(&own->local, frame->local + to.offset, &own->local,
                         caller_of(own->thread)->local + from.offset, MIN(to.size, from.size));
  }
  if (!own->library && (own->library = g_hash_table_lookup(self->libraries, frame->function))) {
    own->library_depth = own->thread->callers->len;
    own->library_local = frame->local;
  }
}

static void follow_return(const BoundTracker *self, ThreadBounds *own) {
  const Thread *thread = own->thread;
  FrameExtent from = thread->frame.function->result, to = call_of(self, thread->frame.call)->result;
  gsize offset = thread->frame.local + from.offset;
  if (own->library && own->library_depth == own->depth) {
    if (from.size == 4 || from.size == 8)
      interval_memory_store(
          &own->local, offset, from.size,
          library_error_apply(own->library, interval_memory_load(&own->local, offset, from.size),
                              ptx_get(thread->frame_bytes + from.offset, from.size), from.size));
    own->library = NULL;
  }
  interval_memory_copy(&own->local, caller_of(thread)->local + to.offset, &own->local, offset,
                       MIN(from.size, to.size));
}

/* printf() finds its arguments somewhere in the caller's frame. */
static void follow_printing(BoundTracker *self, const ThreadBounds *own) {
  const Frame *frame = &own->thread->frame;
  self->run.printed.freedoms |= own->chosen;
  for (guint i = 0; i < frame->function->frame_bytes; i++) {
    Interval interval = interval_memory_load(&own->local, frame->local + i, 1);
    self->run.printed.freedoms |= interval.marks & ALL_FREEDOMS;
  }
}

void ptx_tracker_see_printed(BoundTracker *self, Thread *thread, PrintedArgument argument) {
  PrintedBounds *printed = &self->run.printed;
  guint32 position;
  if (!ptx_find_in_stack(thread, argument.address, &position)) return;
  Interval interval =
      interval_memory_load(&bounds_of(self, thread)->local, position, argument.size);
  if (strchr("aAeEfFgG", argument.conversion))
    printed->radius = fmax(printed->radius, interval_radius(&interval, SCALAR_F64, argument.bits));
  else
    printed->freedoms |= interval_as_choice(&interval);
  /* A string's bytes are not followed, so one that the kernel may have written has all freedoms. */
  const PtxRegion *string =
      argument.conversion == 's' ? ptx_find_region(thread, argument.bits) : NULL;
  if (string && (string->allocation || string->space == SPACE_SHARED))
    printed->freedoms |= self->run.seen;
}

/* Something that is not exact chooses the way on from a branch or an indirect call. */
static void follow_choice(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                          Freedoms freedoms) {
  const Thread *thread = own->thread;
  const PtxFunction *function = thread->frame.function;
  const Instruction *join = ptx_branches(at) ? ptx_joins_find(self->joins, function, at) : at + 1;
  ptx_tracker_note(self, at, thread, freedoms);
  if (freedoms & self->order && self->program->has_fences)
    g_hash_table_add(self->run.locking, GSIZE_TO_POINTER(thread->block->number));
  ptx_control_add(own->control, (ControlDependence){join, own->depth, own->chosen | freedoms});

  const BranchEffects *effects = branch_effects_of(self->effects, function, at, join);
  for (guint i = 0; i < effects->slots->len; i++)
    ptx_tracked_registers(own)[g_array_index(effects->slots, guint32, i)].marks |= freedoms;
  for (guint i = 0; i < effects->extents->len; i++) {
    FrameExtent extent = g_array_index(effects->extents, FrameExtent, i);
    interval_memory_loosen(&own->local, thread->frame.local + extent.offset, extent.size, freedoms);
  }
  if (effects->prints) self->run.printed.freedoms |= freedoms;
  /* A library function's own stores are under its branches anyway. */
  if (own->library) return;
  self->run.steering |= freedoms;
  ptx_tracker_loosen(self, own, at, effects->regions, freedoms);
}

static Freedoms *exchanged_at(const BoundTracker *self, const Instruction *at) {
  return &self->run.exchanged[at - ptx_instruction(self->program, 0)];
}

static gboolean is_shuffle(const Instruction *at) {
  return g_str_has_prefix(at->form->name, "shfl");
}

/* A shuffle moves a value's `tag` with it, which here is the interval's place in the ring. The
 * result of any other exchange has the freedoms of all that was ever brought to it. */
static void start_exchange(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                           Thread *thread) {
  const Interval *registers = ptx_tracked_registers(own);
  own->meeting = at;
  *exchanged_at(self, at) |=
      own->chosen | (at->form->traits & TRAIT_COMMUNICATES ? self->order : 0);
  /* Which lanes run together depends on the build, even in the emulator. */
  if (ptx_is(at, "activemask") && launch_block_threads(thread->run->launch) > 1)
    *exchanged_at(self, at) |= FREEDOM_BIT(FREEDOM_ORDER);
  for (guint i = is_shuffle(at); i < G_N_ELEMENTS(at->in); i++)
    *exchanged_at(self, at) |= interval_as_choice(&registers[at->in[i]]);
  if (!is_shuffle(at)) return;
  if (!self->run.shuffled) self->run.shuffled = g_new0(Interval, SHUFFLE_RING);
  guint32 tag = thread->registers[at->in[0]].tag = 1 + self->run.shuffles++ % (SHUFFLE_RING - 1);
  self->run.shuffled[tag] = registers[at->in[0]];
}

static void finish_exchange(const BoundTracker *self, ThreadBounds *own) {
  const Instruction *at = g_steal_pointer(&own->meeting);
  for (guint i = 0; i < G_N_ELEMENTS(at->out) && at->out[i]; i++) {
    Interval result = {0};
    if (!i && is_shuffle(at)) result = self->run.shuffled[own->thread->registers[at->out[0]].tag];
    result.marks |= *exchanged_at(self, at);
    ptx_tracked_registers(own)[at->out[i]] = result;
  }
}

static void follow_compute(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                           Thread *thread) {
  Interval *registers = ptx_tracked_registers(own), result = {0};
  const Interval *in[] = {&registers[at->in[0]], &registers[at->in[1]], &registers[at->in[2]],
                          &registers[at->in[3]]};
  gboolean is_exact = !ptx_is_real(at->type);
  for (guint i = 0; i < G_N_ELEMENTS(in); i++)
    is_exact &= !in[i]->marks && !interval_is_open(in[i]);
  if (!is_exact) result = interval_compute(at, thread, in, own->library != NULL);
  if (ptx_depends_on_layout(at, thread)) result.marks |= FREEDOM_BIT(FREEDOM_LAYOUT);
  result.marks |= own->chosen;
  gboolean is_discrete =
      (at->mask == 1 || (ptx_is_real(at->from) && !ptx_is_real(at->type))) && !own->library;
  ptx_tracker_note(self, at, thread, is_discrete ? interval_as_choice(&result) : result.marks);
  registers[at->out[0]] = result;
}

static void follow_step(BoundTracker *self, ThreadBounds *own, const Instruction *at,
                        Thread *thread) {
  if (ptx_writes(at) || ptx_reads(at)) {
    ptx_tracker_follow_access(self, own, at, thread);
  } else if (ptx_is(at, "call") || ptx_branches(at)) {
    Freedoms freedoms = interval_as_choice(&ptx_tracked_registers(own)[at->in[0]]);
    if (freedoms) follow_choice(self, own, at, freedoms);
    if (ptx_prints(self->program, thread->frame.function, at)) follow_printing(self, own);
  } else if (own->depth && ptx_is(at, "ret")) {
    follow_return(self, own);
  } else if (at->out[0]) {
    start_exchange(self, own, at, thread);
  }
}

void ptx_tracker_see(BoundTracker *self, const Instruction *at, Thread *thread) {
  ThreadBounds *own = bounds_of(self, thread);
  if (G_UNLIKELY(own->meeting)) finish_exchange(self, own);
  if (thread->callers->len > own->depth) follow_entry(self, own);
  own->depth = thread->callers->len;
  own->chosen = ptx_control_reach(own->control, at, own->depth)->tag;
  Interval *registers = ptx_tracked_registers(own);
  const Interval *first = &registers[at->in[0]];
  if (at->kind == KIND_COMPUTE)
    follow_compute(self, own, at, thread);
  else if (at->kind == KIND_MOVE)
    registers[at->out[0]] = (Interval){{first->ends[0] & at->mask, first->ends[1] & at->mask},
                                       first->marks | own->chosen};
  else if (at->kind == KIND_STEP)
    follow_step(self, own, at, thread);
  else if (interval_as_choice(first))
    follow_choice(self, own, at, interval_as_choice(first));
}

Bounds *ptx_tracker_finish(BoundTracker *self, PtxRun *run) {
  Bounds *bounds = g_new(Bounds, 1);
  *bounds = (Bounds){g_steal_pointer(&run->outcome->memory),
                     g_array_new(FALSE, FALSE, sizeof(BufferBounds)),
                     self->run.stores,
                     self->run.turns,
                     .steering = self->run.steering,
                     .printed = self->run.printed};
  for (guint i = 0; i < run->launch->allocations->len; i++) {
    BufferBounds buffer = ptx_tracker_take_buffer(self, run, ptx_memory_allocation(run, i));
    g_array_append_val(bounds->buffers, buffer);
  }
  for (guint i = 0; i < FREEDOM_COUNT; i++) {
    const PtxLine *place = &g_array_index(self->program->places, PtxLine, self->run.origins[i]);
    if (place->file) bounds->origins[i] = g_strdup_printf("%s:%u", place->file, place->line);
  }
  return bounds;
}
