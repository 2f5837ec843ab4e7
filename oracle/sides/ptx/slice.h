/* The dynamic slice: for each register and byte, the set of places that its value depends on,
 * through data and through the branches that led to it. It only observes the run. */
#pragma once

#include "oracle/sides/ptx/machine.h"

typedef struct Slicer Slicer;

Slicer *ptx_slicer_new(const PtxProgram *program);
void ptx_slicer_free(Slicer *self);

/* Follows one instruction. Must be called before each is run. */
void ptx_slicer_see(Slicer *self, const Instruction *at, Thread *thread);

/* A new array of PtxLine: the lines that some bytes of global memory depend on. */
GArray *ptx_slicer_lines(Slicer *self, guint64 address, guint64 size);
