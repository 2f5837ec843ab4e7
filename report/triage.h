/* The triage table: the shipped case and the user's original, each judged again with one thing
 * about the suspect changed (a flag, the toolkit, nvcc for NVRTC). It tells a maintainer the stage
 * and the versions at fault, and the user a workaround. */
#pragma once

#include "report/context.h"

typedef struct Triage Triage;

/* Chooses the rows; there are none for a fault of the program's own, or for a script. */
Triage *triage_new(const ReportContext *context);
void triage_free(Triage *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Triage, triage_free)

/* How many tests the table needs. */
guint triage_count(const Triage *self);

/* Runs one of them. Each is to be run once, in any thread. */
void triage_run(Triage *self, guint test);

/* After all tests: adds "rows" and the conclusions from them. The results for the user's original
 * go only into `private`. */
void triage_conclude(const Triage *self, json_t *values, json_t *private);

/* The judgement's stage, or for a crash the one that the tests show. */
Stage triage_stage(const Triage *self);

/* Whether NVRTC has the failure, and the same toolkit's nvcc does not. */
gboolean triage_is_nvrtc_only(const Triage *self);
