/* Holds a case that was made from a recorded launch, not always exactly, against the program's own
 * unoptimized code in the emulator. */
#pragma once

#include "capture/rebuild.h"
#include "oracle/builtin/evaluation.h"

/* Whether the program's code has a finding of that kind. */
gboolean cross_check_finding(const RecordedLaunch *recorded, const Rebuilt *file, Verdict finding,
                             GCancellable *cancellable);

/* Whether it stores just what the evaluation of such a case stores, which has the whole launch. */
gboolean cross_check_stores(const RecordedLaunch *recorded, const Rebuilt *file,
                            Evaluation *evaluation);
