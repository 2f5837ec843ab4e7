/* The bytes of one region (see machine.h): how they are allocated, read, written and named. */
#pragma once

#include "oracle/sides/ptx/machine.h"

/* The host's bytes behind an access. */
typedef struct {
  guint8 *bytes;
  guint8 *unset;     /* NULL if all are set */
  PtxRegion *region; /* NULL in local memory */
  gboolean misaligned;
} MemoryView;

/* Bytes past the end of a region, which the widest load can reach; see ptx_locate(). */
enum { REGION_SLACK = WIDEST_ACCESS };

/* Allocates `size` uninitialized bytes for a region, followed by REGION_SLACK zeros. */
guint8 *ptx_region_new_bytes(gsize size);

/* Gives a variable's region its bytes, on their first use. If there is no memory, ends the run as
 * unsupported and returns FALSE. */
gboolean ptx_region_instantiate(PtxRun *run, PtxRegion *region);

/* Makes all bytes of a shared region unset, as they are at the start of a block. */
void ptx_region_wipe_shared(const PtxRun *run, PtxRegion *region);

/* Names a byte of a region, as a new string: "u[32]", or "byte 12 of tile" where the type is
 * unknown. */
char *ptx_region_describe(const PtxRegion *region, gint64 offset);

/* The size of an element of a region that has an `allocation`; 1 if that is unknown. */
static inline gsize ptx_element_size(const PtxRegion *region) {
  const Type *element = region->allocation->element;
  return element && element->size ? element->size : 1;
}

/* Reads and writes 1, 2, 4 or 8 bytes. */
static inline guint64 ptx_get(const guint8 *from, guint size) {
  guint16 half;
  guint32 word;
  guint64 whole;
  if (size == 4) return memcpy(&word, from, 4), word;
  if (size == 8) return memcpy(&whole, from, 8), whole;
  return size == 1 ? *from : (memcpy(&half, from, 2), half);
}

static inline void ptx_put(guint8 *to, guint size, guint64 bits) {
  if (size == 4)
    memcpy(to, &bits, 4);
  else if (size == 8)
    memcpy(to, &bits, 8);
  else if (size == 2)
    memcpy(to, &bits, 2);
  else
    *to = bits;
}
