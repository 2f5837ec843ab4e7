/* The dynamic slice: for each register and byte, the set of places that its value depends on,
 * through data and through the branches that led to it. It looks on and changes nothing. */
#pragma once

#include "oracle/sides/ptx/machine.h"

typedef struct Slicer Slicer;

Slicer *ptx_slicer_new(const PtxProgram *program);
void ptx_slicer_free(Slicer *self);

/* To be called before each instruction. */
void ptx_slicer_see(Slicer *self, const Instruction *at, Thread *thread);

/* The lines, of PtxLine, behind some bytes of global memory. */
GArray *ptx_slicer_lines(Slicer *self, guint64 address, guint64 size);
