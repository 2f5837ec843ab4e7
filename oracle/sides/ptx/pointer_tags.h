/* Pointer tags: where a pointer came from. A tag is a number other than 0 that goes with a value
 * through arithmetic, memory, arguments and results. In a sum it is the pointer's tag that stays,
 * not the offset's, and the difference of two pointers has none. This only observes the run. It
 * keeps the tags of registers in PtxValue.lines, so a run cannot be sliced at the same time. */
#pragma once

#include "oracle/sides/ptx/machine.h"

typedef struct PointerTags PointerTags;

PointerTags *ptx_tags_new(void);
void ptx_tags_free(PointerTags *self);

/* Follows one instruction. Must be called before each is run; its operands then have their tags. */
void ptx_tags_see(PointerTags *self, const Instruction *at, Thread *thread);

/* The tag of a value in the running function's frame, such as an argument of a call. */
guint32 ptx_tags_in_frame(PointerTags *self, const Thread *thread, FrameExtent extent);
void ptx_tags_set_in_frame(PointerTags *self, const Thread *thread, FrameExtent extent,
                           guint32 tag);
