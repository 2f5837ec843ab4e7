/* The `cpu` side: the host's C++ compiler builds the user's source against a CUDA shim, with ASan
 * and UBSan, and a fork server runs its threads as fibers. Thread-safe. */
#pragma once

#include "base/scratch.h"
#include "grammar/parser.h"
#include "oracle/sides/cpu/options.h"
#include "oracle/sides/cpu/rewrite_device.h"
#include "oracle/sides/outcome.h"

#include <gio/gio.h>

typedef struct CpuSide CpuSide;

/* Starts to choose the host compiler (see host_compiler.h) and to build the server, and returns at
 * once; the first run waits for both. `arch` is the number in sm_90. Borrows `scratch`, and
 * `program`, which is cureduce itself. */
CpuSide *cpu_side_new(const char *program, const Scratch *scratch, guint arch);
void cpu_side_free(CpuSide *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CpuSide, cpu_side_free)

/* Changes `arch`, so that the side can be made before the device is known. Valid only before the
 * first run. */
void cpu_side_set_arch(CpuSide *self, guint arch);

/* Includes cuda_runtime.h in all later builds, as nvcc does implicitly. Must not be called during a
 * run. */
void cpu_side_follow_nvcc(CpuSide *self);

/* Builds the unit's sources and runs the launch. Code that the host compiler or the shim cannot
 * build, or a machine without a host compiler, is `unsupported`. Fails only when cancelled or when
 * the machinery does. */
Outcome *cpu_side_run(CpuSide *self, UnitHandle *unit, const Launch *launch,
                      const CpuOptions *options, GCancellable *cancellable, GError **error);

/* Returns the unit's sources with checks for the emulator to run; see rewrite_device.h. They are
 * for NVRTC or nvcc, but macros are expanded with the host compiler and its `flags`. NULL with
 * either `error` or `unsupported` set, which the caller then frees. */
GPtrArray *cpu_side_add_device_checks(CpuSide *self, UnitHandle *unit, const char *const *flags,
                                      DeviceChecks checks, char **unsupported,
                                      GCancellable *cancellable, GError **error);
