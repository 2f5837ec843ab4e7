/* Strides: has the user's script confirm the predicted reduction, many steps at a time, in a thread
 * of its own. Only what the script accepts becomes the best case of the real reduction. */
#pragma once

#include "driver/predict/program_endings.h"
#include "driver/task.h"
#include "reducer/reduction.h"

typedef struct {
  const Task *task;      /* the script's */
  const Task *predictor; /* the built-in oracle's, which has examined its input */
  gboolean needs_harness;
  Reduction *reduction; /* the script's; only the strides use it until they have ended */
  GCancellable *cancellable;
} StridesSettings;

typedef struct Strides Strides;

/* Borrows all that the settings point to. */
Strides *strides_start(const StridesSettings *settings);

/* Tells of the predicted reduction's latest checkpoint. Returns the best case that the script has
 * confirmed, for the caller to unref. */
Case *strides_offer(Strides *self, const Checkpoint *predicted);

/* Has the script test the last checkpoint, and earlier ones if it rejects that. Sets `confirmed` to
 * whether the last one is now the best case. With `last` NULL nothing more is tested. Frees `self`.
 */
gboolean strides_end(Strides *self, const Checkpoint *last, gboolean *confirmed, GError **error);
