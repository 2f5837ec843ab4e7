/* Finds the bytes that an address stands for, and checks bounds, alignment and the state space. */
#pragma once

#include "oracle/sides/ptx/region.h"
#include "oracle/sides/ptx/touch.h"

/* An access to check. Its size is a power of two, to which its address must be aligned. */
typedef struct {
  guint64 address; /* generic */
  guint size;
  Space space; /* that the instruction names */
  gboolean writes;
} PtxAccess;

/* Reports an access that lies in no object that allows it. */
void ptx_report_bad_access(const Instruction *instruction, Thread *thread, PtxAccess access);

/* Reports an access that needs more alignment than its address has, which is a finding, or than its
 * variable is declared with, which is a doubt. Returns whether it is misaligned. `region` is NULL
 * in local memory. */
gboolean ptx_report_alignment(const Instruction *instruction, Thread *thread, PtxAccess access,
                              const PtxRegion *region);

/* The generic address of one in `space`. */
static inline guint64 ptx_generic(Space space, guint64 address) {
  return space == SPACE_SHARED ? WINDOW_BASE(WINDOW_SHARED) | (guint32)address : address;
}

/* The object that a generic address belongs to, inside its bounds or not. NULL if there is none,
 * and for local memory. */
static inline PtxRegion *ptx_find_region(Thread *thread, guint64 address) {
  PtxRun *run = thread->run;
  guint64 index = ptx_global_index(address);
  if (index < run->region_count) return &run->regions[index];
  index = ptx_shared_index(address);
  if (address >> 32 == WINDOW_BASE(WINDOW_SHARED) >> 32 && index < run->program->shared->len)
    return &thread->block->shared[index];
  return NULL;
}

/* The object that an address in local memory belongs to, or NULL. */
static inline const LocalObject *ptx_find_local(const Thread *thread, guint64 address) {
  guint index = (guint16)(address >> 32);
  return index < thread->objects->len ? &g_array_index(thread->objects, LocalObject, index) : NULL;
}

/* Finds where a generic address lies among the bytes of the thread's local memory. FALSE if it is
 * within no local object. */
static inline gboolean ptx_find_in_stack(const Thread *thread, guint64 address, guint32 *position) {
  const LocalObject *object =
      address >> 62 == WINDOW_LOCAL ? ptx_find_local(thread, address) : NULL;
  if (!object || address - object->address >= object->extent.size) return FALSE;
  *position = object->extent.offset + (address - object->address);
  return TRUE;
}

/* Whether an access is allowed on an object in `space`. */
static inline gboolean ptx_permits(PtxAccess access, Space space) {
  if (access.writes && (space == SPACE_CONST || space == SPACE_PARAM)) return FALSE;
  return access.space == SPACE_GENERIC || access.space == space ||
         (access.space == SPACE_PARAM && space == SPACE_LOCAL);
}

/* Whether `size` bytes at `offset` lie within an object of `limit` bytes. */
static inline gboolean ptx_fits(guint64 offset, guint size, guint64 limit) {
  return offset < limit && size <= limit - offset;
}

/* Finds the bytes of an access, or reports why there are none and returns FALSE. Under the
 * guards a misaligned access is still made, or the next finding would be of an unset value. */
PTX_INLINE gboolean ptx_locate(const Instruction *instruction, Thread *thread, PtxAccess access,
                               MemoryView *view) {
  guint64 address = access.address;
  if (address >> 62 == WINDOW_LOCAL) {
    const LocalObject *object = ptx_find_local(thread, address);
    if (G_LIKELY(object && ptx_fits(address - object->address, access.size, object->extent.size) &&
                 ptx_permits(access, SPACE_LOCAL))) {
      guint32 offset = object->extent.offset + (address - object->address);
      *view = (MemoryView){(guint8 *)thread->local->data + offset,
                           (guint8 *)thread->local_unset->data + offset, NULL, FALSE};
      if (G_UNLIKELY((address | object->alignment) & (access.size - 1)))
        view->misaligned = ptx_report_alignment(instruction, thread, access, NULL);
      return !view->misaligned || thread->run->options.guards;
    }
  } else {
    PtxRegion *region = ptx_find_region(thread, address);
    /* An optimizer may widen a load past an object's end, as far as its alignment makes safe. */
    guint needed = access.writes || thread->run->options.guards ? access.size : 1;
    if (G_LIKELY(region && ptx_fits(address - region->address, needed, region->size) &&
                 ptx_permits(access, region->space))) {
      if (G_UNLIKELY(!region->bytes) && !ptx_region_instantiate(thread->run, region)) return FALSE;
      guint64 offset = address - region->address;
      if (G_UNLIKELY(thread->run->options.on_touch) && region->allocation)
        ptx_touch(instruction, thread, region, offset, access.size, access.writes);
      *view = (MemoryView){region->bytes + offset, region->unset ? region->unset + offset : NULL,
                           region, FALSE};
      if (G_UNLIKELY((address | region->alignment) & (access.size - 1)))
        view->misaligned = ptx_report_alignment(instruction, thread, access, region);
      return !view->misaligned || thread->run->options.guards;
    }
  }
  ptx_report_bad_access(instruction, thread, access);
  return FALSE;
}
