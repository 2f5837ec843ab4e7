/* Builds a case's sources with the host compiler, against the shim. For each set of flags it keeps
 * precompiled headers and a parser. Thread-safe. */
#pragma once

#include "grammar/parser.h"
#include "oracle/sides/cpu/build_step.h"
#include "oracle/sides/cpu/host_compiler.h"

typedef struct KernelBuilder KernelBuilder;

/* Borrows all arguments; `program` is cureduce itself. Cancelling `closing` ends the precompiling
 * that goes on in the background. */
KernelBuilder *kernel_builder_new(const char *program, const HostCompiler *compiler,
                                  const Scratch *scratch, GCancellable *closing);
void kernel_builder_free(KernelBuilder *self);

/* The build of one case. The calls below need host_compiler_await() to have succeeded, and return
 * NULL with either `error` or `step.unsupported` set. */
typedef struct {
  const char *const *flags;
  guint arch; /* the number in sm_90 */
  gboolean guards;
  gboolean for_host; /* host code runs: without __CUDA_ARCH__, and with exceptions */
  BuildStep step;    /* the sources are written to its folder */
} KernelBuild;

/* Preprocesses the sources into one (see expand.h), and returns a handle on its unit. */
UnitHandle *kernel_builder_expand(KernelBuilder *self, KernelBuild *build, const GPtrArray *sources,
                                  GError **error);

/* Compiles the sources into a shared library, and returns its path. */
char *kernel_builder_compile(KernelBuilder *self, KernelBuild *build, const GPtrArray *sources,
                             GError **error);
