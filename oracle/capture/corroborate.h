/* Holds a cut (cut/cut.h), which is not always exact, against the program's own unoptimized code in
 * the emulator. */
#pragma once

#include "oracle/capture/rebuild.h"
#include "oracle/trial.h"

/* Whether the program's code has a finding of that kind. */
gboolean corroborate_finding(const Take *take, const Rebuilt *file, Verdict finding,
                             GCancellable *cancellable);

/* Whether it stores just what a cut stores. `cut` is a trial of that with the take's launch. */
gboolean corroborate_stores(const Take *take, const Rebuilt *file, Trial *cut);
