/* HostTrace: the trace of a host program. We neither build nor run it: a copy with probes goes to
 * the user's script like any candidate, and each process that the script starts from it records in
 * one mapped file. So the trace is of the script's own compilers, flags and arguments, and where
 * the script runs the program more than once, it tells where those runs first differ. */
#pragma once

#include "base/scratch.h"
#include "oracle/trace.h"

/* Whether sources have a main(), and no kernel, whose run would go unrecorded. */
gboolean host_trace_suits(const GPtrArray *sources);

typedef struct HostTrace HostTrace;

/* Instruments a copy of the case, and creates the file that it records in. NULL if there are no
 * probes or too many, or if the file cannot be made. */
HostTrace *host_trace_new(const Scratch *scratch, const Case *original, const GArray *probes);
void host_trace_free(HostTrace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostTrace, host_trace_free)

/* The instrumented copy. Borrowed. */
const Case *host_trace_case(const HostTrace *self);

/* Returns a Sample for each probe at the first moment that occurred (see oracle/trace.h), then
 * likewise for each other moment. If none occurred, the samples are those at the end of the run.
 * NULL if nothing ran. */
GBytes *host_trace_read(HostTrace *self);
