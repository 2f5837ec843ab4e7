/* Workers on other machines, all alike. Each gets a briefing, and then as many requests at once as
 * it has CPUs. One that is lost, refused or keeps failing is replaced, and its requests go to the
 * others. Thread-safe. */
#pragma once

#include "oracle/cluster/srun.h"

typedef struct {
  SrunPlan plan;
  const char *program;
  double start_seconds;   /* see ShiftTerms; doubled for each srun in a row that takes longer */
  double silent_seconds;  /* see ShiftTerms; also sets the pace of all retries */
  GCancellable *stopping; /* once it is cancelled, no more workers are asked for */
  void (*say)(const char *text); /* tells the user, from any thread; or NULL */
} CrewSettings;

typedef struct Crew Crew;

/* Takes the plan, and borrows the rest. Starts nothing. */
Crew *crew_new(const CrewSettings *settings);

/* Ends all jobs, and waits for that. */
void crew_free(Crew *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, crew_free)

/* Starts the first worker, and returns its answer to the briefing. `slots` receives its CPUs. If it
 * or its srun is refused, that fails at once, with ERROR_INPUT. */
Message *crew_start(Crew *self, const Message *briefing, guint *slots, GCancellable *cancellable,
                    GError **error);

/* Keeps `count` workers from now on. New ones get this briefing, and are refused if it fails. */
void crew_grow(Crew *self, guint count, const Message *briefing);

/* The answer of some worker. One that takes more than `timeout` seconds, unless that is 0, is lost.
 * It waits for as long as a worker may still come. */
Message *crew_call(Crew *self, const Message *request, double timeout, GCancellable *cancellable,
                   GError **error);

/* The same for the last request, so all workers go but one. When it is cancelled, that has a few
 * seconds to answer with what it has. */
Message *crew_call_last(Crew *self, const Message *request, GCancellable *cancellable,
                        GError **error);

/* The same for a small request that is not worth waiting for: NULL unless a worker is there. */
Message *crew_try(Crew *self, const Message *request);
