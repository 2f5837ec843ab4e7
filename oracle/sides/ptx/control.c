#include "oracle/sides/ptx/control.h"

#include "oracle/sides/ptx/access.h"
#include "oracle/sides/ptx/happens_before.h"
#include "oracle/sides/ptx/runtime_calls.h"

enum { CALL_DEPTH_LIMIT = 10000, LOCAL_OBJECT_LIMIT = 1 << 16, SLOT_LIMIT = 1 << 22 };

Thread *ptx_thread_new(PtxRun *run) {
  Thread *self = g_new(Thread, 1);
  /* Reserved, so that they have an address even when empty. */
  *self = (Thread){.run = run,
                   .callers = g_array_new(FALSE, FALSE, sizeof(Frame)),
                   .values = g_array_new(FALSE, TRUE, sizeof(PtxValue)),
                   .local = g_array_sized_new(FALSE, FALSE, 1, 1),
                   .local_unset = g_array_sized_new(FALSE, FALSE, 1, 1),
                   .objects = g_array_new(FALSE, FALSE, sizeof(LocalObject))};
  return self;
}

void ptx_thread_free(Thread *self) {
  g_array_unref(self->callers);
  g_array_unref(self->values);
  g_array_unref(self->local);
  g_array_unref(self->local_unset);
  g_array_unref(self->objects);
  g_clear_pointer(&self->copies, g_array_unref);
  ptx_order_forget(&self->knowledge);
  g_free(self);
}

/* Makes `frame` the running one. The stacks of values and bytes never shrink. */
static void resume(Thread *self, Frame frame) {
  self->frame = frame;
  self->registers = &g_array_index(self->values, PtxValue, frame.values);
  self->frame_bytes = (guint8 *)self->local->data + frame.local;
  self->frame_unset = (guint8 *)self->local_unset->data + frame.local;
  guint objects = frame.objects + frame.function->locals->len;
  if (self->objects->len != objects) g_array_set_size(self->objects, objects);
}

static void grow(GArray *array, guint length) {
  if (array->len < length) g_array_set_size(array, length);
}

static const Instruction *enter(Thread *self, Frame frame) {
  const PtxFunction *function = frame.function;
  grow(self->values, frame.values + function->slot_count);
  grow(self->local, frame.local + function->frame_bytes);
  grow(self->local_unset, frame.local + function->frame_bytes);
  resume(self, frame);
  memcpy(self->registers, function->slots->data, function->slots->len * sizeof(PtxValue));
  guint8 unset = self->run->trusts_library && function->is_library ? 0 : self->run->unset_byte;
  for (guint i = 0; !unset && i < function->slots->len; i++) self->registers[i].unset = 0;
  memset(self->frame_bytes, LAUNCH_UNSET_BYTE, function->frame_bytes);
  memset(self->frame_unset, unset, function->frame_bytes);

  /* The serial number tells a pointer into this frame from one into an earlier frame, or into
   * another thread's. */
  guint64 serial = self->run->frames++ % 16381;
  for (guint i = 0; i < function->locals->len; i++) {
    const Local *local = &g_array_index(function->locals, Local, i);
    guint64 index = frame.objects + i;
    guint64 address = WINDOW_BASE(WINDOW_LOCAL) | serial << 48 | index << 32 | 1U << 31;
    address += local->extent.offset;
    g_array_index(self->objects, LocalObject, index) =
        (LocalObject){address,
                      {frame.local + local->extent.offset, local->extent.size},
                      self->run->options.guards ? function->alignment : 0};
    self->registers[local->slot] = (PtxValue){.bits = address};
  }
  return ptx_instruction(self->run->program, function->entry);
}

void ptx_thread_start(Thread *self, Block *block, guint index, const PtxFunction *kernel) {
  self->block = block;
  self->index = index;
  self->id = block->number << THREAD_INDEX_BITS | index;
  self->polls = 0;
  if (self->callers->len) g_array_set_size(self->callers, 0);
  ptx_order_forget(&self->knowledge);
  self->next = enter(self, (Frame){.function = kernel});
}

/* Moves a parameter between frames, and leaves it unset where it was. */
static void pass(Thread *self, guint32 to_frame, FrameExtent to, guint32 from_frame,
                 FrameExtent from) {
  guint32 size = MIN(to.size, from.size);
  char *bytes = self->local->data, *unset = self->local_unset->data;
  memcpy(bytes + to_frame + to.offset, bytes + from_frame + from.offset, size);
  memcpy(unset + to_frame + to.offset, unset + from_frame + from.offset, size);
  if (!self->run->trusts_library)
    memset(unset + from_frame + from.offset, self->run->unset_byte, size);
}

static const Instruction *fault(const Instruction *self, Thread *thread, Verdict verdict,
                                const char *message) {
  ptx_report(thread->run, verdict, ptx_site(thread, self), "%s", message);
  ptx_stop(thread->run);
  return NULL;
}

static const Instruction *call(const Instruction *self, Thread *thread) {
  const PtxProgram *program = thread->run->program;
  guint64 address = ptx_use(thread, self, self->in[0], "is called");
  guint64 offset = address - WINDOW_BASE(WINDOW_CODE);
  if (thread->run->launch->is_partial && address >> 62 != WINDOW_CODE)
    return ptx_give_up(thread->run, "cannot call a virtual function or a function pointer that was "
                                    "set before the launch"),
           NULL;
  if (offset % 16 || offset / 16 >= program->functions->len)
    return fault(self, thread, VERDICT_UNDEFINED, "calls through a pointer to no function");
  const PtxFunction *function = program->functions->pdata[offset / 16];
  const PtxCall *site = &g_array_index(program->calls, PtxCall, self->offset);
  const FrameExtent *arguments =
      site->count ? &g_array_index(program->extents, FrameExtent, site->first) : NULL;
  if (!function->defined) {
    ptx_runtime_call(function->name, self, thread, arguments, site);
    return self + 1;
  }
  if (function->is_kernel || site->count != function->parameters->len)
    return fault(self, thread, VERDICT_UNDEFINED, "calls a function of another type");

  /* The carry flag passes neither into a function nor across its call. */
  thread->registers[SLOT_CARRY].unset = thread->run->options.guards;
  Frame caller = thread->frame;
  Frame frame = {.function = function,
                 .call = self,
                 .values = caller.values + caller.function->slot_count,
                 .local = caller.local + caller.function->frame_bytes,
                 .objects = thread->objects->len,
                 .place = ptx_place(thread, self),
                 .path = caller.path * 0x100000001b3ULL + self->offset + 1};
  if (thread->callers->len >= CALL_DEPTH_LIMIT || frame.values > SLOT_LIMIT ||
      frame.local > 2 * LOCAL_BYTES_LIMIT ||
      frame.objects + function->locals->len > LOCAL_OBJECT_LIMIT)
    return fault(self, thread, VERDICT_DEVICE_FAULT, "overflows its stack");
  g_array_append_val(thread->callers, caller);
  Outcome *outcome = thread->run->outcome;
  outcome->call_depth = MAX(outcome->call_depth, thread->callers->len);
  const Instruction *entry = enter(thread, frame);
  for (guint i = 0; i < site->count; i++)
    pass(thread, frame.local, g_array_index(function->parameters, FrameExtent, i), caller.local,
         arguments[i]);
  return entry;
}

static const Instruction *end_thread(const Instruction *self, Thread *thread) {
  if (thread->copies) ptx_access_finish_copies(thread);
  thread->next = self;
  ptx_warp(thread)->live &= ~(1U << ptx_lane(thread));
  return NULL;
}

static const Instruction *leave(const Instruction *self, Thread *thread) {
  Frame frame = thread->frame;
  if (!frame.call) return end_thread(self, thread);
  GArray *callers = thread->callers;
  Frame caller = g_array_index(callers, Frame, callers->len - 1);
  g_array_remove_index_fast(callers, callers->len - 1);
  const PtxCall *site = &g_array_index(thread->run->program->calls, PtxCall, frame.call->offset);
  pass(thread, caller.local, site->result, frame.local, frame.function->result);
  resume(thread, caller);
  return frame.call + 1;
}

static const Instruction *branch_indexed(const Instruction *self, Thread *thread) {
  guint64 index = ptx_use(thread, self, self->in[0], "decides a branch");
  if (index >= (guint64)self->offset)
    return fault(self, thread, VERDICT_UNDEFINED, "jumps past the end of a table of branches");
  return self + 1 + index;
}

static const Instruction *trap(const Instruction *self, Thread *thread) {
  return fault(self, thread, VERDICT_DEVICE_FAULT, "traps");
}

static const Instruction *nothing(const Instruction *self, G_GNUC_UNUSED Thread *thread) {
  return self + 1;
}

static const Instruction *unsupported(const Instruction *self, Thread *thread) {
  const PtxProgram *program = thread->run->program;
  const PtxLine *place = &g_array_index(program->places, PtxLine, ptx_place(thread, self));
  const char *reason = program->strings->pdata[self->offset];
  if (place->file)
    ptx_give_up(thread->run, "%s (%s:%u)", reason, place->file, place->line);
  else
    ptx_give_up(thread->run, "%s", reason);
  return NULL;
}

/* Names with `%` are the decoder's own steps. It reads the operands of `bra` and `call` itself. */
const PtxForm ptx_control_forms[] = {
    {"bra", "uni", "", "", .step = nothing},
    {"brx.idx", "uni", "", "u", .step = branch_indexed},
    {"call", "uni", "", "", .step = call},
    {"ret", "uni", "", "", .step = leave},
    {"exit", "", "", "", .step = end_thread},
    {"trap", "", "", "", .step = trap},
    {"brkpt", "", "", "", .step = trap},
    {"nanosleep", "", "u32", "t", .step = nothing},
    {"prefetch", "global local L1 L2 L2::evict_*", "", "m", .step = nothing},
    {"prefetchu", "L1", "", "m", .step = nothing},
    /* Launches run one after another, so the one before has always ended. */
    {"griddepcontrol", "wait launch_dependents", "", "", .step = nothing},
    {"%second", "", "", "", .unset = UNSET_ALL},
    {"%unsupported", "", "", "", .step = unsupported},
    {0},
};
