/* Source checks: the emulator's part of the checks that are compiled into the device code. Such
 * code calls the functions that oracle/sides/cpu/embedded/device_checks.h declares, and these look
 * for the undefined behavior of C++ that PTX no longer shows. */
#pragma once

#include "oracle/sides/ptx/machine.h"

typedef struct SourceChecks SourceChecks;

SourceChecks *ptx_checks_new(void);

/* Frees the checks. Their findings replace those in the run's outcome, which the added code may
 * have caused. */
void ptx_checks_finish(SourceChecks *self, Outcome *outcome);

/* Follows one instruction. Must be called before each is run. */
void ptx_checks_see(SourceChecks *self, const Instruction *at, Thread *thread);

/* Runs a call of the function `name`. Returns FALSE if that is none of the checks' functions. */
gboolean ptx_checks_call(SourceChecks *self, const char *name, const Instruction *at,
                         Thread *thread, const FrameExtent *arguments, const PtxCall *call);
