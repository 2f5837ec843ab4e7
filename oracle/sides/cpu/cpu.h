/* The `cpu` side: the host's C++ compiler builds the user's source against a CUDA shim, with ASan
 * and UBSan, and a fork server runs its threads as fibers. Thread-safe. */
#pragma once

#include "base/scratch.h"
#include "grammar/unit.h"
#include "oracle/sides/outcome.h"

#include <gio/gio.h>

typedef struct CpuSide CpuSide;

/* Picks the host compiler: $CXX, else clang++, else g++.
 * Returns at once; the one-time builds go on in the background, and the first run waits for them.
 * `arch` is the number in sm_90. Borrows `scratch`. */
CpuSide *cpu_side_new(const Scratch *scratch, guint arch);
void cpu_side_free(CpuSide *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CpuSide, cpu_side_free)

/* Lets the one-time builds start before the device is known. Only before the first run. */
void cpu_side_set_arch(CpuSide *self, guint arch);

/* From now on the code sees cuda_runtime.h, which nvcc includes unasked. Not during a run. */
void cpu_side_follow_nvcc(CpuSide *self);

typedef struct {
  const char *const *flags; /* for the host compiler: -I (absolute), -D, -std and the side's own */
  /* Build with all checks, and under two fill patterns. Without, it only computes the answer. */
  gboolean guards;
  VerdictSet stop_at; /* findings that may end the run at once */
  double timeout;     /* seconds for one run of the kernel, after which it counts as a hang */
} CpuOptions;

/* Builds the unit's sources and runs the launch. Code that the host compiler or the shim cannot
 * build, or a machine without a host compiler, is `unsupported`. Fails only when cancelled or when
 * the machinery does. */
Outcome *cpu_side_run(CpuSide *self, const Unit *unit, const Launch *launch,
                      const CpuOptions *options, GCancellable *cancellable, GError **error);
