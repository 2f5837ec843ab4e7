/* Holds a case that was made from a recorded launch, not always exactly, against the program's own
 * unoptimized code in the emulator. */
#pragma once

#include "oracle/capture/rebuild.h"
#include "oracle/trial.h"

/* Whether the program's code has a finding of that kind. */
gboolean corroborate_finding(const Take *take, const Rebuilt *file, Verdict finding,
                             GCancellable *cancellable);

/* Whether it stores just what the trial of such a case stores, which has the whole launch. */
gboolean corroborate_stores(const Take *take, const Rebuilt *file, Trial *trial);
