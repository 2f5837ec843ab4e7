/* Encodes requests to the cpu side's server, and decodes its answers. embedded/server/protocol.h
 * defines the messages. */
#pragma once

#include "grammar/source.h"
#include "oracle/launch/launch.h"
#include "oracle/sides/cpu/embedded/server/protocol.h"
#include "oracle/sides/cpu/options.h"

/* The shared library that a case was compiled into. All members are borrowed. */
typedef struct {
  const char *path;
  const char *folder; /* where it was compiled */
  const GPtrArray *sources;
} KernelLibrary;

/* The server's runs of one launch: one for each fill pattern. */
typedef struct {
  guint count; /* of the runs that were made */
  RunReport reports[RUN_COUNT];
  GPtrArray *memory[RUN_COUNT]; /* as in an Outcome; NULL unless the run finished */
  GBytes *printed;              /* by the first run */
} ServerRuns;

void server_runs_free(ServerRuns *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ServerRuns, server_runs_free)

/* The verdict that an event stands for; VERDICT_AGREE for one that is no finding. */
Verdict event_verdict(EventKind kind);

/* The request to run a launch of a kernel in `library`. */
GBytes *exchange_request(const KernelLibrary *library, const Launch *launch,
                         const CpuOptions *options);

/* Decodes the answer to that request. Fails with ERROR_MACHINERY if it does not fit the launch. */
ServerRuns *exchange_read_answer(GBytes *answer, const Launch *launch, const CpuOptions *options,
                                 GError **error);
