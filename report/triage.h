/* The triage table: the shipped case and the user's original, each judged again with one thing
 * about the suspect changed. It tells a maintainer the stage and the versions, and the user a
 * workaround. */
#pragma once

#include "report/context.h"

typedef struct Triage Triage;

/* Chooses the rows; there are none for a fault of the program's own, or for a script. */
Triage *triage_new(const ReportContext *context);
void triage_free(Triage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Triage, triage_free)

/* Each of these many tests is to be run once, in any thread. */
guint triage_count(const Triage *self);
void triage_run(Triage *self, guint test);

/* After all tests: adds "rows" and what follows from them. What was seen of the original goes only
 * into `private`. */
void triage_conclude(const Triage *self, json_t *values, json_t *private);

/* The judgement's stage, or for a crash the one that the tests show. */
Stage triage_stage(const Triage *self);

/* Whether NVRTC has the failure, and the same toolkit's nvcc does not. */
gboolean triage_clears_nvcc(const Triage *self);
