/* The checks of `cureduce doctor`. Each tries one thing that cureduce needs from the machine, and
 * finds it the way a reduction would. */
#pragma once

#include "grammar/unit_question.h"

#include <gio/gio.h>

extern const UnitQuestion DOCTOR_QUESTION;

typedef enum {
  DOCTOR_OK,
  DOCTOR_MISSING, /* or there, but broken */
  DOCTOR_UNTRIED, /* it needs something that is missing */
} DoctorStatus;

typedef struct {
  DoctorStatus status;
  const char *name;
  const char *text; /* what was found, or what is wrong; it may have several lines */
  /* For DOCTOR_MISSING: what cannot be done without it, and how to get it. */
  const char *rules_out, *remedy;
} DoctorCheck;

/* Runs the checks, and passes each result to `show` as soon as it is known. Returns whether the
 * built-in oracle can run; FALSE if it is cancelled. */
gboolean doctor_run(void (*show)(const DoctorCheck *check), GCancellable *cancellable);
