/* The order of threads hides nothing where it is fixed. The emulator gives two builds of a kernel
 * the same order, so their results can be compared although they depend on it. */
#pragma once

#include "oracle/compare.h"
#include "oracle/sides/ptx/ptx.h"

/* Returns a DIFFERENCE_REAL of the optimized build from the unoptimized one. NULL if there is none,
 * if either does not finish, or if their threads did not take the same turns after all. Both must
 * have the same floating-point flags. */
Difference *ptx_compare_in_fixed_order(const PtxProgram *unoptimized, const PtxProgram *optimized,
                                       const Launch *launch, Tolerance tolerance, guint64 budget,
                                       GCancellable *cancellable);
