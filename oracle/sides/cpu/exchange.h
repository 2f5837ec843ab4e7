/* Our end of the protocol with the server, which embedded/server/protocol.h defines. */
#pragma once

#include "oracle/sides/cpu/cpu.h"
#include "oracle/sides/cpu/embedded/server/protocol.h"

/* What is run. */
typedef struct {
  const char *library;
  const char *folder; /* where it was compiled */
  const GPtrArray *sources;
} Program;

typedef struct {
  guint count; /* of the runs that were made */
  Report reports[RUN_COUNT];
  GPtrArray *memory[RUN_COUNT]; /* as in an Outcome; NULL unless the run finished */
} Runs;

void runs_free(Runs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runs, runs_free)

/* The verdict that an event stands for; VERDICT_AGREE for one that is no finding. */
Verdict event_verdict(EventKind kind);

GBytes *exchange_request(const Program *program, const Launch *launch, const CpuOptions *options);

/* Fails if the answer does not fit the launch. */
Runs *exchange_read_answer(GBytes *answer, const Launch *launch, const CpuOptions *options,
                           GError **error);
