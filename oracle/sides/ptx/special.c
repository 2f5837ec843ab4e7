/* The special registers. Reading one is a step of its own, with the register's name as its opcode.
 * Those that depend on the device, such as `%smid` and `%clock`, have no row. */
#include "oracle/sides/ptx/machine.h"

PTX_COMPUTE(thread_index) {
  const guint *size = thread->run->launch->block;
  guint index = thread->index;
  for (int axis = 0; axis < self->form->detail; axis++) index /= size[axis];
  return index % size[self->form->detail];
}

PTX_COMPUTE(block_size) { return thread->run->launch->block[self->form->detail]; }
PTX_COMPUTE(block_index) { return thread->block->index[self->form->detail]; }
PTX_COMPUTE(grid_size) { return thread->run->launch->grid[self->form->detail]; }
PTX_COMPUTE(lane) { return ptx_lane(thread); }
PTX_COMPUTE(fixed) { return (guint32)self->form->detail; }
PTX_COMPUTE(dynamic_bytes) { return thread->run->launch->shared_bytes; }
PTX_COMPUTE(reserved_address) { return ptx_shared_address(SHARED_RESERVED); }

PTX_COMPUTE(lane_mask) {
  guint64 own = 1ULL << ptx_lane(thread), which = self->form->detail;
  return (which & FLAG_LESS ? own - 1 : 0) | (which & FLAG_EQUAL ? own : 0) |
         (which & FLAG_GREATER ? -own - own : 0);
}

static gboolean is_backing_off(const Thread *thread) {
  for (guint i = 0; i < thread->callers->len; i++)
    if (strstr(g_array_index(thread->callers, Frame, i).function->name, "poll_with_backoff"))
      return TRUE;
  return FALSE;
}

/* libcu++ reads the time to decide how long to sleep while it waits, and for that any time will do.
 * In optimized code the caller is inlined and cannot be checked. */
PTX_COMPUTE(timer) {
  PtxRun *run = thread->run;
  if (run->options.guards ? !is_backing_off(thread) : !run->program->communicates)
    ptx_give_up(run, "cannot read `%%globaltimer`");
  return run->steps;
}

#define SPECIAL(name, function, value)                                                             \
  { name, "", "", "", function, .detail = (value) }
#define AXES(name, function)                                                                       \
  SPECIAL(name ".x", function, 0), SPECIAL(name ".y", function, 1), SPECIAL(name ".z", function, 2)

const PtxForm ptx_special_forms[] = {
    AXES("%tid", thread_index),
    AXES("%ntid", block_size),
    AXES("%ctaid", block_index),
    AXES("%nctaid", grid_size),
    SPECIAL("%laneid", lane, 0),
    SPECIAL("WARP_SZ", fixed, WARP_SIZE),
    SPECIAL("%lanemask_eq", lane_mask, FLAG_EQUAL),
    SPECIAL("%lanemask_lt", lane_mask, FLAG_LESS),
    SPECIAL("%lanemask_le", lane_mask, FLAG_LESS | FLAG_EQUAL),
    SPECIAL("%lanemask_gt", lane_mask, FLAG_GREATER),
    SPECIAL("%lanemask_ge", lane_mask, FLAG_GREATER | FLAG_EQUAL),
    SPECIAL("%dynamic_smem_size", dynamic_bytes, 0),
    SPECIAL("%reserved_smem_offset_1", reserved_address, 0),
    SPECIAL("%envreg1", fixed, (int)(GRID_WORKSPACE >> 32)),
    SPECIAL("%envreg2", fixed, 0),
    SPECIAL("%globaltimer", timer, 0),
    {0},
};
